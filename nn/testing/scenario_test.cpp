// Runs each scenario on Taper, and compares its transcript with the one recorded from PyTorch.

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "nn/testing/transcript.h"

namespace torch::scenarios {
namespace {

bool tokens_agree(std::string_view actual, std::string_view expected) {
  if (actual == expected) return true;
  double a = 0;
  double b = 0;
  // The absolute part allows for float32 sums that cancel.
  return absl::SimpleAtod(actual, &a) && absl::SimpleAtod(expected, &b) &&
         std::abs(a - b) <= 1e-5 * std::abs(b) + (std::abs(b) < 1e-7 ? 1e-9 : 1e-6);
}

bool lines_agree(std::string_view actual, std::string_view expected) {
  const std::vector<std::string_view> a = absl::StrSplit(actual, ' ');
  const std::vector<std::string_view> b = absl::StrSplit(expected, ' ');
  return std::ranges::equal(a, b, tokens_agree);
}

void expect_as_recorded(const Transcript& log, const std::string& scenario) {
  std::ostringstream recording;
  ASSERT_TRUE(recording << std::ifstream(recording_path(scenario)).rdbuf());
  const std::vector<std::string> actual = absl::StrSplit(log.text(), '\n');
  const std::vector<std::string> expected = absl::StrSplit(recording.str(), '\n');
  for (size_t i = 0; i < std::min(actual.size(), expected.size()); ++i) {
    EXPECT_TRUE(lines_agree(actual[i], expected[i]))
        << "  Taper: " << actual[i] << "\nPyTorch: " << expected[i];
  }
  EXPECT_EQ(actual.size(), expected.size());
}

TEST(Transcript, LinesAgreeToRoundingOnly) {
  EXPECT_TRUE(lines_agree("x: Float 1.000001", "x: Float 1"));
  EXPECT_FALSE(lines_agree("x: Float 1.0001", "x: Float 1"));
  EXPECT_FALSE(lines_agree("x: Float nan", "x: Float 1"));
  EXPECT_FALSE(lines_agree("x: Double 1", "x: Float 1"));
  EXPECT_FALSE(lines_agree("x: Float 1", "x: Float 1 2"));
}

class Recorded : public testing::TestWithParam<Scenario> {};

TEST_P(Recorded, TaperAgreesWithLibtorch) {
  Transcript log;
  GetParam().run(log);
  expect_as_recorded(log, GetParam().name);
}

INSTANTIATE_TEST_SUITE_P(Scenarios, Recorded, testing::ValuesIn(kScenarios),
                         [](const auto& info) { return std::string(info.param.name); });

TEST(TruncNormal, AgreesWithPython) {
  const std::vector<std::array<double, 4>> cases = {
      {0, 1, -2, 2}, {1, 0.5, 0, 1.2}, {0, 1, -0.39, 0.39}, {0, 1, -0.38, 0.38},
      {0, 1, 1, 2},  {2, 2, -5, -1.5}, {0, 1, 1, 1}};
  Transcript log;
  for (const auto& [mean, deviation, a, b] : cases) {
    for (const Tensor& target :
         {torch::empty({5}), torch::empty({3, 7}, kDouble), torch::empty({6, 3}).t()}) {
      manual_seed(7);
      log.add_tensor(c10::str(mean, " ", deviation, " ", a, " ", b),
                     nn::init::trunc_normal_(target, mean, deviation, a, b));
      log.add_tensor("next draw", torch::rand({}));
    }
  }
  expect_as_recorded(log, "trunc_normal");
}

}  // namespace
}  // namespace torch::scenarios
