// Checks Taper against libtorch's answers.
//
//   runner FAMILY.jsonl.gz [GoogleTest flags]    One test per operator, named FAMILY.OPERATOR.
//   runner --stream | --stream_thorough          Cases from the fuzzer, on standard input.

#include <filesystem>
#include <iostream>
#include <utility>

#include "aten/tests/runner/report.h"
#include "gtest/gtest.h"

namespace at::cases {
namespace {

class OperatorTest : public testing::Test {
 public:
  explicit OperatorTest(std::vector<std::string> lines) : lines_(std::move(lines)) {}

  void TestBody() override {
    Report report(Depth::kThorough);
    for (const std::string& line : lines_) report.run(line);
    if (report.failures() > 0) ADD_FAILURE() << report.text();
  }

 private:
  std::vector<std::string> lines_;
};

int run_table(const std::filesystem::path& path) {
  const std::string family = path.stem().stem();
  std::map<std::string, std::vector<std::string>> lines_by_operator;
  for (std::string& line : read_lines(path)) {
    lines_by_operator[operator_of(line)].push_back(std::move(line));
  }
  for (const auto& entry : lines_by_operator) {
    testing::RegisterTest(family.c_str(), entry.first.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [&]() -> testing::Test* { return new OperatorTest(entry.second); });
  }
  const int status = RUN_ALL_TESTS();
  if (testing::UnitTest::GetInstance()->test_to_run_count() > 0) return status;
  std::cerr << "No operator was tested. A filter looks like '" << family << ".add*'.\n";
  return 1;
}

int run_stream(Depth depth) {
  std::ios::sync_with_stdio(false);
  Report report(depth);
  for (std::string line; std::getline(std::cin, line);) report.run(line);
  std::cout << report.text();
  return report.failures() == 0 && report.cases() > 0 ? 0 : 1;
}

}  // namespace
}  // namespace at::cases

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (argc != 2) {
    std::cerr << "usage: runner FAMILY.jsonl.gz | --stream | --stream_thorough\n";
    return 2;
  }
  at::cases::report_crashes();
  const std::string_view source = argv[1];
  if (source == "--stream") return at::cases::run_stream(at::cases::Depth::kQuick);
  if (source == "--stream_thorough") return at::cases::run_stream(at::cases::Depth::kThorough);
  return at::cases::run_table(source);
}
