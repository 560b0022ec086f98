// Powers.

#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/arithmetic/power.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/cpu/math/pow-inl.h"
#include "aten/generated/arithmetic_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE {
namespace {

// Overflow wraps, and a fraction is truncated.
int64_t integer_power(int64_t base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  uint64_t result = 1;
  auto square = static_cast<uint64_t>(base);
  for (auto bits = static_cast<uint64_t>(exponent); bits != 0; bits >>= 1, square *= square) {
    if ((bits & 1) != 0) result *= square;
  }
  return static_cast<int64_t>(result);
}

}  // namespace
}  // namespace at::cpu::HWY_NAMESPACE

namespace at::cpu {

void HWY_NAMESPACE::pow(const Array& out, const Array& self, const Array& exponent) {
  if (!isFloatingType(out.dtype)) {
    return map_elements_as<int64_t>(out, integer_power, self, exponent);
  }
  map_floats<Cost::kCostly>(
      out, [](auto d, auto x, auto y) HWY_ATTR { return simd::pow(d, x, y); }, self, exponent);
}

void HWY_NAMESPACE::simple_power(const Array& out, const Array& self, double exponent) {
  const int halves = static_cast<int>(2 * exponent);
  const auto power = [halves](auto d, auto x) HWY_ATTR {
    if (halves == 6) return hn::Mul(hn::Mul(x, x), x);
    if (halves == 1) return hn::Sqrt(x);
    return hn::Div(hn::Set(d, 1), halves == -1 ? hn::Sqrt(x) : halves == -2 ? x : hn::Mul(x, x));
  };
  map_floats(out, power, self);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
