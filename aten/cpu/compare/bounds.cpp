// The larger or smaller of two elements, and clamping.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/compare/bounds.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/cpu/math/lanes-inl.h"
#include "aten/generated/compare_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE {
namespace {

template <class V>
HWY_INLINE V if_nan([[maybe_unused]] V tested, [[maybe_unused]] V yes, V no) {
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::IfThenElse(hn::IsNaN(tested), yes, no);
  } else {
    return no;
  }
}

// A NaN in either wins.
template <class V>
HWY_INLINE V larger(V x, V y) {
  return if_nan(y, y, simd::at_least(x, y));
}

template <class V>
HWY_INLINE V smaller(V x, V y) {
  return if_nan(y, y, simd::at_most(x, y));
}

}  // namespace
}  // namespace at::cpu::HWY_NAMESPACE

namespace at::cpu {

void HWY_NAMESPACE::maximum(const Array& out, const Array& self, const Array& other) {
  map_numbers(out, [](auto, auto x, auto y) HWY_ATTR { return larger(x, y); }, self, other);
}

void HWY_NAMESPACE::minimum(const Array& out, const Array& self, const Array& other) {
  map_numbers(out, [](auto, auto x, auto y) HWY_ATTR { return smaller(x, y); }, self, other);
}

void HWY_NAMESPACE::fmax(const Array& out, const Array& self, const Array& other) {
  if (!isFloatingType(out.dtype)) return HWY_NAMESPACE::maximum(out, self, other);
  map_floats(
      out, [](auto, auto x, auto y) HWY_ATTR { return if_nan(x, y, simd::at_least(x, y)); }, self,
      other);
}

void HWY_NAMESPACE::fmin(const Array& out, const Array& self, const Array& other) {
  if (!isFloatingType(out.dtype)) return HWY_NAMESPACE::minimum(out, self, other);
  map_floats(
      out, [](auto, auto x, auto y) HWY_ATTR { return if_nan(x, y, simd::at_most(x, y)); }, self,
      other);
}

void HWY_NAMESPACE::clamp_to_numbers(const Array& out, const Array& self, const Scalar& min,
                                     const Scalar& max) {
  const auto clamp = [](auto, auto x, auto low, auto high)
                         HWY_ATTR { return smaller(larger(x, low), high); };
  map_numbers(out, clamp, self, min, max);
}

void HWY_NAMESPACE::clamp_to_tensors(const Array& out, const Array& self, const Array& min,
                                     const Array& max) {
  const auto clamp = [](auto, auto x, auto low, auto high)
                         HWY_ATTR { return smaller(larger(x, low), high); };
  map_numbers(out, clamp, self, min, max);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
