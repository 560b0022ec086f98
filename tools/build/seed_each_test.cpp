// Seeds the default generators before each test. Otherwise they start from entropy, and a test
// would also depend on those that ran before it.

#include <gtest/gtest.h>

#include <cstdint>

namespace at {
// Null in a program that draws no numbers, which thus need not depend on //aten.
[[gnu::weak]] void manual_seed(uint64_t seed);
}  // namespace at

namespace {

class Seeder : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& /*test*/) override {
    if (&at::manual_seed != nullptr) at::manual_seed(0);
  }
};

[[gnu::constructor]] void add_seeder() {
  testing::UnitTest::GetInstance()->listeners().Append(new Seeder);
}

}  // namespace
