// ReLU and its variants. Each comparison is chosen for what it does with NaN, as in libtorch.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/activation/rectifiers.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/generated/activation_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {

void HWY_NAMESPACE::relu(const Array& out, const Array& self) {
  const auto function = [](auto d, auto x)
                            HWY_ATTR { return hn::IfThenZeroElse(hn::Lt(x, hn::Zero(d)), x); };
  map_numbers(out, function, self);
}

void HWY_NAMESPACE::threshold(const Array& out, const Array& self, const Scalar& threshold,
                              const Scalar& value) {
  const auto function = [](auto, auto x, auto limit, auto replacement)
                            HWY_ATTR { return hn::IfThenElse(hn::Le(x, limit), replacement, x); };
  map_numbers(out, function, self, threshold, value);
}

void HWY_NAMESPACE::threshold_backward(const Array& out, const Array& self,
                                       const Array& grad_output, const Scalar& threshold) {
  const auto function = [](auto, auto grad, auto x, auto limit)
                            HWY_ATTR { return hn::IfThenZeroElse(hn::Le(x, limit), grad); };
  map_numbers(out, function, grad_output, self, threshold);
}

namespace HWY_NAMESPACE {
namespace {

struct ScaleWhereNotPositive {
  template <class D, class V>
  HWY_INLINE V operator()(D d, V value, V factor, V x) const {
    return hn::IfThenElse(hn::Gt(x, hn::Zero(d)), value, hn::Mul(value, factor));
  }
};

}  // namespace
}  // namespace HWY_NAMESPACE

void HWY_NAMESPACE::leaky_relu(const Array& out, const Array& self, const Scalar& negative_slope) {
  const auto function = [](auto d, auto x, auto slope)
                            HWY_ATTR { return ScaleWhereNotPositive()(d, x, slope, x); };
  map_floats(out, function, self, negative_slope);
}

void HWY_NAMESPACE::leaky_relu_backward(const Array& out, const Array& self,
                                        const Array& grad_output, const Scalar& negative_slope) {
  map_floats(out, ScaleWhereNotPositive(), grad_output, negative_slope, self);
}

void HWY_NAMESPACE::scale_where_not_positive(const Array& out, const Array& value,
                                             const Array& factor, const Array& self) {
  map_floats(out, ScaleWhereNotPositive(), value, factor, self);
}

void HWY_NAMESPACE::product_where_not_positive(const Array& out, const Array& value,
                                               const Array& factor, const Array& self) {
  const auto function = [](auto d, auto a, auto b, auto x) HWY_ATTR {
    return hn::IfThenZeroElse(hn::Gt(x, hn::Zero(d)), hn::Mul(a, b));
  };
  map_floats(out, function, value, factor, self);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
