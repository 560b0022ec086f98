// Layer and RMS normalisation, over the last dims.

#include <limits>

#include "aten/generated/normalization_ops.h"
#include "aten/ops/normalization/normalize.h"
#include "aten/ops/reduce/accumulation.h"

namespace at {
namespace {

using ops::OptionalTensor;
using Triple = std::tuple<Tensor, Tensor, Tensor>;

cpu::Grouping row_grouping(const char* op, const Tensor& input, IntArrayRef shape,
                           OptionalTensor weight, OptionalTensor bias) {
  TORCH_CHECK(!shape.empty(), op, ": Expected normalized_shape to be at least 1-dimensional");
  for (const OptionalTensor parameter : {weight, bias}) {
    TORCH_CHECK(!parameter || parameter->sizes() == shape, op,
                ": Expected weight and bias to be of same shape as normalized_shape ", shape,
                ", but got ", parameter->sizes());
  }
  const IntArrayRef sizes = input.sizes();
  TORCH_CHECK(sizes.size() >= shape.size() && sizes.slice(sizes.size() - shape.size()) == shape, op,
              ": Given normalized_shape=", shape,
              ", expected an input whose sizes end with it, but got input of size ", sizes);
  return {c10::detail::checked_numel(sizes.slice(0, sizes.size() - shape.size())), 1,
          c10::detail::checked_numel(shape), 1, cpu::Statistics::kPerSample};
}

}  // namespace

Triple ops::native_layer_norm(const Tensor& input, IntArrayRef normalized_shape,
                              const std::optional<Tensor>& weight,
                              const std::optional<Tensor>& bias, double eps) {
  const cpu::Grouping grouping = row_grouping("layer_norm", input, normalized_shape, weight, bias);
  const ScalarType dtype = parameter_dtype("layer_norm", input, {weight, bias});
  DimVector sizes(input.sizes());
  std::fill(sizes.end() - normalized_shape.size(), sizes.end(), 1);
  const Moments moments{allocate_statistic(input, sizes), allocate_statistic(input, sizes), {}};
  Tensor result = normalize("NativeLayerNormBackward0", grouping,
                            {input, *OptionalTensor(weight), *OptionalTensor(bias)}, moments, eps);
  return {std::move(result), dense_as(moments.mean, dtype), dense_as(moments.rstd, dtype)};
}

Tensor ops::layer_norm(const Tensor& input, IntArrayRef normalized_shape,
                       const std::optional<Tensor>& weight, const std::optional<Tensor>& bias,
                       double eps, bool /*cudnn_enable*/) {
  return std::get<0>(ops::native_layer_norm(input, normalized_shape, weight, bias, eps));
}

Triple ops::native_layer_norm_backward(const Tensor& grad_out, const Tensor& input,
                                       IntArrayRef normalized_shape, const Tensor& mean,
                                       const Tensor& rstd, const std::optional<Tensor>& weight,
                                       const std::optional<Tensor>& bias,
                                       std::array<bool, 3> output_mask) {
  const char* const op = "native_layer_norm_backward";
  const cpu::Grouping grouping = row_grouping(op, input, normalized_shape, weight, bias);
  const ScalarType dtype = parameter_dtype(op, input, {weight, mean, rstd});
  check_same_dtype(op, grad_out, input);
  TORCH_CHECK(grad_out.sizes() == input.sizes() && mean.numel() == grouping.batch &&
                  rstd.numel() == grouping.batch,
              op, ": for an input of sizes ", input.sizes(), ", expected a gradient like it and ",
              grouping.batch, " statistics, got sizes ", grad_out.sizes(), ", ", mean.sizes(),
              " and ", rstd.sizes());
  TORCH_CHECK(
      (!output_mask[1] || OptionalTensor(weight)) && (!output_mask[2] || OptionalTensor(bias)), op,
      ": output_mask asks for the gradient of an absent weight or bias");
  const ScalarType working = working_dtype(input.scalar_type());
  const Moments moments{dense_as(mean.detach(), working), dense_as(rstd.detach(), working), {}};
  auto [of_input, of_weight, of_bias] = normalization_gradients(
      grouping, grad_out, input, *OptionalTensor(weight), moments, output_mask);
  if (output_mask[0]) of_input = of_input.to(input.scalar_type()).contiguous();
  if (output_mask[1]) of_weight = of_weight.to(dtype).view(normalized_shape);
  if (output_mask[2]) of_bias = of_bias.to(dtype).view(normalized_shape);
  // As in libtorch, every result has history, even one that is constant in what requires grad.
  for (Tensor* const result : {&of_input, &of_weight, &of_bias}) {
    if (!result->defined() || result->requires_grad()) continue;
    *result = result->detach();
    record_joint("NativeLayerNormBackwardBackward0", {*result}, {grad_out, input, weight}, save(),
                 [](Backward& /*step*/) {});
  }
  return {std::move(of_input), std::move(of_weight), std::move(of_bias)};
}

Tensor ops::rms_norm(const Tensor& input, IntArrayRef normalized_shape,
                     const std::optional<Tensor>& weight, std::optional<double> eps) {
  const Tensor& absent = undefined_tensor();
  const cpu::Grouping grouping = row_grouping("rms_norm", input, normalized_shape, weight, absent);
  check_floating("rms_norm", input);
  const double resolution = input.scalar_type() == kDouble ? std::numeric_limits<double>::epsilon()
                                                           : std::numeric_limits<float>::epsilon();
  const Moments moments{{}, allocate_statistic(input, {grouping.batch}), {}};
  return normalize("FusedRmsNormBackward0", grouping, {input, *OptionalTensor(weight), absent},
                   moments, eps.value_or(resolution))
      .contiguous(input.suggest_memory_format());
}

}  // namespace at
