// Zeroing random elements or channels, and scaling the rest so that the mean is kept.

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

#include "aten/generated/random_ops.h"
#include "aten/ops/random/draw.h"

namespace at {
namespace {

enum class Dropped : bool { kElements, kChannels };

// 1 where the input is kept, and else 0. Undefined if nothing is dropped.
Tensor draw_kept(const char* op, Dropped unit, const Tensor& input, double p, bool train) {
  TORCH_CHECK(p >= 0 && p <= 1, op, ": dropout probability has to be between 0 and 1, but got ", p);
  if (!train || p == 0 || input.numel() == 0) return {};
  if (p == 1) return ops::allocate({}, input).zero_();
  TORCH_CHECK(input.is_floating_point(), op, ": expected a floating-point input, got ",
              input.scalar_type());
  Tensor kept;
  if (unit == Dropped::kElements) {
    kept = at::empty_like(input);
  } else {
    TORCH_CHECK(input.dim() >= 2, op, ": requires at least 2 dimensions in the input, got sizes ",
                input.sizes());
    DimVector sizes(input.dim(), 1);
    std::copy_n(input.sizes().begin(), 2, sizes.begin());
    kept = ops::allocate(sizes, input);
  }
  return kept.bernoulli_(1 - p);
}

// What multiplies the input. Undefined if nothing is dropped.
Tensor dropout_factors(const char* op, Dropped unit, const Tensor& input, double p, bool train) {
  const Tensor kept = draw_kept(op, unit, input, p, train);
  return kept.defined() && p < 1 ? kept.div_(1 - p) : kept;
}

// What is dropped takes the least value of SELU. An affine map then restores mean 0 and variance 1.
Tensor drop_to_saturation(const char* op, Dropped unit, const Tensor& input, double p, bool train,
                          bool in_place) {
  constexpr double kSaturation = -1.7580993408473766;
  const Tensor kept = draw_kept(op, unit, input, p, train);
  if (!kept.defined()) return input;
  if (p == 1) return in_place ? input.mul_(kept) : input * kept;
  const double scale = 1 / std::sqrt((1 - p) * (1 + p * kSaturation * kSaturation));
  const Tensor shifts = ((1 - kept) - p) * (kSaturation * scale);
  return (in_place ? input.mul_(kept * scale) : input * (kept * scale)).add_(shifts);
}

Tensor scale_kept(const Tensor& grad, const Tensor& kept, double factor) {
  if (ops::needs_grad(grad)) return grad * kept * factor;
  Tensor result = at::empty_like(kept, grad.scalar_type());
  kernels::scale_kept(result, grad, kept, factor);
  return result;
}

bool can_drop_in_one_pass(const Tensor& input, double p) {
  return kernels::has_drop_elements(input.device()) && kernels::has_scale_kept(input.device()) &&
         p > 0 && p < 1 && input.is_floating_point() && input.numel() > 0 &&
         input.is_non_overlapping_and_dense();
}

Tensor drop_in_one_pass(const Tensor& input, double p) {
  Tensor result = at::empty_like(input);
  const Tensor kept = at::empty_like(input, kBool);
  kernels::drop_elements(result, kept, input, *ops::LockedGenerator(std::nullopt, input.device()),
                         p);
  ops::record("NativeDropoutBackward0", result,
              ops::wrt(input, ops::save(kept), [p](const Tensor& grad, const Tensor& saved) {
                return scale_kept(grad, saved, 1 / (1 - p));
              }));
  return result;
}

Tensor drop(const char* op, Dropped unit, const Tensor& input, double p, bool train) {
  const Tensor factors = dropout_factors(op, unit, input, p, train);
  return factors.defined() ? input * factors : input;
}

void drop_in_place(const char* op, Dropped unit, const Tensor& input, double p, bool train) {
  const Tensor factors = dropout_factors(op, unit, input, p, train);
  if (factors.defined()) input.mul_(factors);
}

}  // namespace

Tensor ops::dropout(const Tensor& input, double p, bool train) {
  if (train && can_drop_in_one_pass(input, p)) return drop_in_one_pass(input, p);
  return drop("dropout", Dropped::kElements, input, p, train);
}

void ops::dropout_(const Tensor& self, double p, bool train) {
  drop_in_place("dropout_", Dropped::kElements, self, p, train);
}

Tensor ops::feature_dropout(const Tensor& input, double p, bool train) {
  return drop("feature_dropout", Dropped::kChannels, input, p, train);
}

void ops::feature_dropout_(const Tensor& self, double p, bool train) {
  drop_in_place("feature_dropout_", Dropped::kChannels, self, p, train);
}

Tensor ops::alpha_dropout(const Tensor& input, double p, bool train) {
  return drop_to_saturation("alpha_dropout", Dropped::kElements, input, p, train,
                            /*in_place=*/false);
}

void ops::alpha_dropout_(const Tensor& self, double p, bool train) {
  drop_to_saturation("alpha_dropout_", Dropped::kElements, self, p, train, /*in_place=*/true);
}

Tensor ops::feature_alpha_dropout(const Tensor& input, double p, bool train) {
  return drop_to_saturation("feature_alpha_dropout", Dropped::kChannels, input, p, train,
                            /*in_place=*/false);
}

void ops::feature_alpha_dropout_(const Tensor& self, double p, bool train) {
  drop_to_saturation("feature_alpha_dropout_", Dropped::kChannels, self, p, train,
                     /*in_place=*/true);
}

std::tuple<Tensor, Tensor> ops::native_dropout(const Tensor& input, double p,
                                               std::optional<bool> train) {
  // libtorch gives an empty input a mask of its own dtype.
  if (input.numel() == 0) return {input, at::empty_like(input)};
  const Tensor mask = at::empty_like(input, kBool);
  if (!train.value_or(true)) return {input.clone(), mask.fill_(true)};
  TORCH_CHECK(p >= 0 && p <= 1,
              "native_dropout: dropout probability has to be between 0 and 1, but got ", p);
  TORCH_CHECK(input.is_floating_point(), "native_dropout: expected a floating-point input, got ",
              input.scalar_type());
  mask.bernoulli_(1 - p);
  return {(input * mask).mul_(p == 1 ? 0 : 1 / (1 - p)), mask};
}

}  // namespace at
