// The losses that compare an input with its target element by element.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/loss/elementwise.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/cpu/math/exp-inl.h"
#include "aten/cpu/math/log-inl.h"
#include "aten/generated/loss_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {

void HWY_NAMESPACE::residual_loss(const Array& out, const Array& self, const Array& target,
                                  const ResidualCurve& curve) {
  map_floats(
      out,
      [](auto d, auto x, auto y, auto knee, auto curvature, auto slope) HWY_ATTR {
        const auto z = hn::Abs(hn::Sub(x, y));
        const auto line = hn::Mul(slope, hn::NegMulAdd(knee, hn::Set(d, 0.5), z));
        return hn::IfThenElse(hn::Gt(z, knee), line, hn::Mul(hn::Mul(curvature, z), z));
      },
      self, target, curve.knee, curve.curvature, curve.slope);
}

void HWY_NAMESPACE::residual_loss_gradient(const Array& out, const Array& self, const Array& target,
                                           const Array& grad, const ResidualCurve& curve) {
  map_floats(
      out,
      [](auto, auto x, auto y, auto g, auto knee, auto steepness, auto slope) HWY_ATTR {
        const auto z = hn::Sub(x, y);
        const auto is_straight = hn::Gt(hn::Abs(z), knee);
        return hn::Mul(
            g, hn::IfThenElse(is_straight, hn::CopySignToAbs(slope, z), hn::Mul(steepness, z)));
      },
      self, target, grad, curve.knee, 2 * curve.curvature, curve.slope);
}

void HWY_NAMESPACE::probability_loss(const Array& out, const Array& target, const Array& self) {
  map_floats<Cost::kCostly>(
      out,
      [](auto d, auto y, auto x) HWY_ATTR {
        // The floor keeps a certain and wrong answer finite.
        const auto floor = hn::Set(d, -100);
        const auto log_yes = hn::Max(simd::log(d, x), floor);
        const auto log_no = hn::Max(simd::log1p(d, hn::Neg(x)), floor);
        return hn::NegMulAdd(y, log_yes, hn::Mul(hn::Sub(y, hn::Set(d, 1)), log_no));
      },
      target, self);
}

void HWY_NAMESPACE::logit_loss(const Array& out, const Array& target, const Array& self) {
  map_floats<Cost::kCostly>(
      out,
      [](auto d, auto y, auto x) HWY_ATTR {
        // (1 - y) x - log(sigmoid(x)), with an exponent that is never positive.
        const auto bend = simd::log1p(d, simd::exp(d, hn::Neg(hn::Abs(x))));
        const auto line = hn::MulSub(hn::Sub(hn::Set(d, 1), y), x, simd::at_most(x, hn::Zero(d)));
        return hn::Add(line, bend);
      },
      target, self);
}

void HWY_NAMESPACE::logit_loss_gradient(const Array& out, const Array& self, const Array& target,
                                        const Array& grad, double scale) {
  map_floats<Cost::kCostly>(
      out,
      [](auto d, auto x, auto y, auto g, auto factor)
          HWY_ATTR { return hn::Mul(hn::Mul(hn::Sub(simd::sigmoid(d, x), y), g), factor); },
      self, target, grad, scale);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
