#include "c10/scalar.h"

#include <cmath>
#include <limits>
#include <stdexcept>
#include <vector>

#include "c10/device.h"
#include "c10/error.h"
#include "gtest/gtest.h"

namespace c10 {
namespace {

template <typename T>
class Float16Test : public testing::Test {};
using Float16Types = testing::Types<Half, BFloat16>;
TYPED_TEST_SUITE(Float16Test, Float16Types);

TYPED_TEST(Float16Test, EveryValueRoundsToNearestEven) {
  const auto from_bits = [](int bits) { return TypeParam(bits, TypeParam::from_bits()); };
  for (int bits = 0; bits < std::numeric_limits<TypeParam>::max().x; ++bits) {
    const float low = from_bits(bits);
    const float high = from_bits(bits + 1);
    const float middle = low + (high - low) / 2;
    ASSERT_LT(low, high);
    ASSERT_EQ(TypeParam(low).x, bits);
    ASSERT_EQ(TypeParam(-low).x, bits | 0x8000);
    ASSERT_EQ(TypeParam(std::nextafter(middle, low)).x, bits);
    ASSERT_EQ(TypeParam(middle).x, bits + bits % 2);
    ASSERT_EQ(TypeParam(std::nextafter(middle, high)).x, bits + 1);
  }
  EXPECT_TRUE(std::isnan(TypeParam(NAN)));
  EXPECT_EQ(TypeParam(std::numeric_limits<float>::max()), INFINITY);
}

TEST(Half, HasTheLimitsOfBinary16) {
  EXPECT_EQ(std::numeric_limits<Half>::max(), 65504.0F);
  EXPECT_EQ(std::numeric_limits<Half>::epsilon(), 0x1p-10F);
  EXPECT_EQ(std::numeric_limits<Half>::denorm_min(), 0x1p-24F);
}

TEST(Scalar, RefusesToOverflow) {
  EXPECT_EQ(Scalar(2.9).toInt(), 2);
  EXPECT_EQ(Scalar(-1).toByte(), 255);
  EXPECT_EQ(Scalar(INFINITY).toFloat(), INFINITY);
  EXPECT_THROW(Scalar(256).toByte(), std::runtime_error);
  EXPECT_THROW(Scalar(1e300).toFloat(), std::runtime_error);
  EXPECT_THROW(Scalar(NAN).toLong(), std::runtime_error);
}

TEST(Scalar, ConvertsToIntegerTypesThatAreNoDtype) {
  EXPECT_EQ(Scalar(7.5).to<size_t>(), 7U);
  EXPECT_EQ(Scalar(-1).to<uint16_t>(), 65535);
  EXPECT_EQ(Scalar(-1e12).to<long long>(), -1'000'000'000'000);
  EXPECT_THROW(Scalar(65536).to<uint16_t>(), std::runtime_error);
  EXPECT_THROW(Scalar(-1.0).to<uint32_t>(), std::runtime_error);
}

TEST(Str, PrintsTheStartOfAVector) {
  EXPECT_EQ(str("sizes ", std::vector<int64_t>{2, 3}), "sizes 2 3");
  EXPECT_TRUE(str(std::vector<int>(101, 7)).ends_with(" 7 7 ..."));
}

TEST(Device, ParsesOnlyWellFormedStrings) {
  EXPECT_EQ(Device("cuda:1"), Device(kCUDA, 1));
  EXPECT_EQ(Device("cpu").str(), "cpu");
  for (const char* text :
       {"", "gpu", "CPU", "cuda:", "cuda:-1", "cuda:01", "cuda:1x", "cuda:999"}) {
    EXPECT_THROW(Device{text}, Error) << text;
  }
}

}  // namespace
}  // namespace c10
