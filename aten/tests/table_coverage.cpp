// Holds the table of cases to the schema. The arguments are all FAMILY.ops and FAMILY.jsonl.gz.

#include <filesystem>
#include <map>
#include <span>
#include <string>

#include "aten/codegen/schema.h"
#include "aten/tests/runner/case.h"
#include "gtest/gtest.h"

namespace at::cases {
namespace {

constinit std::span<char*> paths;

TEST(Table, HasCasesOfEveryImplementedOperator) {
  std::map<std::string, int> counts;
  for (const std::string path : paths) {
    if (!path.ends_with(".jsonl.gz")) continue;
    for (const std::string& line : read_lines(path)) ++counts[operator_of(line)];
  }
  int implemented = 0;
  for (const std::string path : paths) {
    if (!path.ends_with(".ops")) continue;
    std::string uncovered;
    for (const codegen::Operator& op : codegen::read_family(path).operators) {
      if (op.has("internal") || op.has("missing")) continue;
      ++implemented;
      if (!counts.contains(op.full_name())) uncovered += " " + op.full_name();
    }
    EXPECT_TRUE(uncovered.empty()) << path << " has operators without a case:" << uncovered;
  }
  EXPECT_GT(implemented, 0);
}

TEST(Table, HasManyCasesInLittleSpace) {
  size_t cases = 0;
  uintmax_t bytes = 0;
  for (const std::string path : paths) {
    if (!path.ends_with(".jsonl.gz")) continue;
    cases += read_lines(path).size();
    bytes += std::filesystem::file_size(path);
  }
  EXPECT_GE(cases, 10'000);
  EXPECT_LT(bytes, 10'000'000);
}

}  // namespace
}  // namespace at::cases

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  at::cases::paths = std::span(argv, argc).subspan(1);
  return RUN_ALL_TESTS();
}
