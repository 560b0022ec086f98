#include "benchmarks/answer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace taper::benchmarks {
namespace {

using testing::HasSubstr;
using testing::Optional;

TEST(Answer, RoundingAgreesAndOneWrongElementDoesNot) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  for (int trial = 0; trial < 100; ++trial) {
    const double scale = std::pow(10.0, trial % 13 - 8);
    Array exact{.sizes = {1000}, .values = std::vector<double>(1000)};
    for (double& value : exact.values) value = scale * normal(random);
    Array rounded = exact;
    for (double& value : rounded.values) value += 1e-6 * scale * normal(random);
    EXPECT_EQ(find_disagreement({rounded}, {exact}), std::nullopt);

    const size_t wrong = random() % 1000;
    rounded.values[wrong] += 1e-3 * scale;
    EXPECT_THAT(find_disagreement({exact, rounded}, {exact, exact}),
                Optional(HasSubstr("output 1: element " + std::to_string(wrong) + " is")));
  }
}

TEST(Answer, NamesEachKindOfDisagreement) {
  struct Case {
    Answer actual, expected;
    const char* message;
  };
  const Array pair{{2}, {1, 2}};
  const std::vector<Case> cases = {
      {{pair}, {pair, pair}, "there are 1 outputs, not 2"},
      {{{{1, 2}, {1, 2}}}, {pair}, "output 0: the sizes differ"},
      {{{{2}, {2, 1}}}, {pair}, "output 0: element 0 is 2, not 1"},
      {{{{2}, {1, NAN}}}, {pair}, "output 0: element 1 is nan, not 2"},
      {{pair}, {{{2}, {1, INFINITY}}}, "output 0: element 1 is 2, not inf"},
      {{{{1}, {NAN}}}, {{{1}, {NAN}}}, "output 0: element 0 is nan, not nan"},
  };
  for (const Case& c : cases) EXPECT_EQ(find_disagreement(c.actual, c.expected), c.message);
}

TEST(Answer, SurvivesAFileUnlessItIsCutOrMissing) {
  const std::filesystem::path path = std::filesystem::path(testing::TempDir()) / "group/row/shape";
  EXPECT_THROW(read_answer(path), std::runtime_error);
  const Answer answer = {{{}, {0.1}}, {{1, 2}, {-3, 4}}};
  write_answer(answer, path);
  EXPECT_EQ(find_disagreement(read_answer(path), answer), std::nullopt);
  resize_file(path, file_size(path) - 1);
  EXPECT_THROW(read_answer(path), std::runtime_error);
}

}  // namespace
}  // namespace taper::benchmarks
