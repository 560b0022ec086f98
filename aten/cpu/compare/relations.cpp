// Equality, order and closeness.

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/compare/relations.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/generated/compare_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {

void HWY_NAMESPACE::eq(const Array& out, const Array& self, const Array& other) {
  test_numbers(out, [](auto, auto x, auto y) HWY_ATTR { return hn::Eq(x, y); }, self, other);
}

void HWY_NAMESPACE::ne(const Array& out, const Array& self, const Array& other) {
  // Highway's Ne is false for NaN on some targets.
  test_numbers(
      out, [](auto, auto x, auto y) HWY_ATTR { return hn::Not(hn::Eq(x, y)); }, self, other);
}

void HWY_NAMESPACE::lt(const Array& out, const Array& self, const Array& other) {
  test_numbers(out, [](auto, auto x, auto y) HWY_ATTR { return hn::Lt(x, y); }, self, other);
}

void HWY_NAMESPACE::le(const Array& out, const Array& self, const Array& other) {
  test_numbers(out, [](auto, auto x, auto y) HWY_ATTR { return hn::Le(x, y); }, self, other);
}

void HWY_NAMESPACE::gt(const Array& out, const Array& self, const Array& other) {
  HWY_NAMESPACE::lt(out, other, self);
}

void HWY_NAMESPACE::ge(const Array& out, const Array& self, const Array& other) {
  HWY_NAMESPACE::le(out, other, self);
}

void HWY_NAMESPACE::isclose(const Array& out, const Array& self, const Array& other, double rtol,
                            double atol, bool equal_nan) {
  const auto is_close = [equal_nan](auto, auto x, auto y, auto relative, auto absolute) HWY_ATTR {
    const auto error = hn::Abs(hn::Sub(x, y));
    const auto allowed = hn::Add(absolute, hn::Abs(hn::Mul(relative, y)));
    const auto close = hn::Or(hn::Eq(x, y), hn::And(hn::IsFinite(error), hn::Le(error, allowed)));
    return equal_nan ? hn::Or(close, hn::And(hn::IsNaN(x), hn::IsNaN(y))) : close;
  };
  if (self.dtype == kDouble) return test_as<double>(out, is_close, self, other, rtol, atol);
  test_as<float>(out, is_close, self, other, rtol, atol);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
bool at::cpu::all_true(const Array& mask) {
  return mask.numel == 0 || std::memchr(mask.data, 0, mask.numel) == nullptr;
}
#endif
