// Several arithmetic steps on three operands, in one pass.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/arithmetic/fused.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/generated/arithmetic_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {

void HWY_NAMESPACE::addcmul(const Array& out, const Array& self, const Array& tensor1,
                            const Array& tensor2, const Scalar& value) {
  const auto step = [](auto, auto x, auto y, auto z, auto factor)
                        HWY_ATTR { return hn::MulAdd(hn::Mul(factor, y), z, x); };
  map_numbers(out, step, self, tensor1, tensor2, value);
}

void HWY_NAMESPACE::addcdiv(const Array& out, const Array& self, const Array& tensor1,
                            const Array& tensor2, const Scalar& value) {
  const auto step = [](auto, auto x, auto y, auto z, auto factor)
                        HWY_ATTR { return hn::Add(x, hn::Div(hn::Mul(factor, y), z)); };
  map_floats(out, step, self, tensor1, tensor2, value);
}

void HWY_NAMESPACE::lerp(const Array& out, const Array& self, const Array& end,
                         const Array& weight) {
  // Stepping from the nearer end makes the weights 0 and 1 exact.
  const auto interpolate = [](auto d, auto from, auto to, auto w) HWY_ATTR {
    const auto is_near_start = hn::Lt(hn::Abs(w), hn::Set(d, 0.5F));
    return hn::MulAdd(hn::IfThenElse(is_near_start, w, hn::Sub(w, hn::Set(d, 1))),
                      hn::Sub(to, from), hn::IfThenElse(is_near_start, from, to));
  };
  map_floats(out, interpolate, self, end, weight);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
