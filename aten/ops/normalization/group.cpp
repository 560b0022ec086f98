// Group normalisation.

#include "aten/generated/normalization_ops.h"
#include "aten/ops/normalization/normalize.h"
#include "aten/ops/reduce/accumulation.h"

namespace at {
namespace {

using cpu::Grouping;
using ops::Moments;
using ops::OptionalTensor;
using Triple = std::tuple<Tensor, Tensor, Tensor>;

Grouping checked_grouping(const char* op, const Tensor& input, int64_t groups,
                          OptionalTensor weight, OptionalTensor bias) {
  TORCH_CHECK_INDEX(input.dim() >= 2, op, ": expected an input of at least 2 dims, got sizes ",
                    input.sizes());
  const Grouping grouping = ops::channel_grouping(input, groups, cpu::Statistics::kPerSample);
  TORCH_CHECK(groups > 0, op, ": Expected num groups to be greater than 0, got ", groups);
  TORCH_CHECK(grouping.channels > 0 && grouping.spatial > 0, op,
              ": Expected only the batch dim to be empty, got sizes ", input.sizes());
  TORCH_CHECK(grouping.channels % groups == 0, op,
              ": Expected number of channels in input to be divisible by num_groups, but got input "
              "of shape ",
              input.sizes(), " and num_groups=", groups);
  for (const OptionalTensor parameter : {weight, bias}) {
    TORCH_CHECK(!parameter || (parameter->dim() == 1 && parameter->numel() == grouping.channels),
                op,
                ": Expected weight and bias to be vectors with an element per channel, but got ",
                parameter->sizes(), " for an input of shape ", input.sizes());
  }
  return grouping;
}

void check_stated_sizes(const char* op, const Tensor& input, const Grouping& grouping,
                        IntArrayRef stated) {
  TORCH_CHECK(stated == IntArrayRef({grouping.batch, grouping.channels, grouping.spatial}), op,
              ": N, C and HxW are ", stated, ", which does not fit an input of sizes ",
              input.sizes());
}

Moments allocate_moments(const Tensor& input, const Grouping& grouping) {
  return {ops::allocate_statistic(input, {grouping.batch, grouping.groups}),
          ops::allocate_statistic(input, {grouping.batch, grouping.groups}),
          {}};
}

// Unlike those of the other normalisations, these statistics are differentiable.
void record_statistics(const Tensor& mean, const Tensor& rstd, const ops::NormInputs& inputs,
                       const Grouping& grouping) {
  const int64_t count = grouping.channels / grouping.groups * grouping.spatial;
  ops::record_joint(
      "NativeGroupNormBackward0", {mean, rstd}, {inputs.input, inputs.weight, inputs.bias},
      ops::save(inputs.input, ops::result_at(0), ops::result_at(1)),
      [count](ops::Backward& step, const Tensor& x, const Tensor& centre, const Tensor& scale) {
        if (!step.needs(0)) return;
        const Tensor deviation =
            x.reshape({centre.size(0), centre.size(1), count}) - centre.unsqueeze(2);
        const Tensor tilt = step.grad_or_zeros(1) * scale * scale * scale;
        const Tensor sum = step.grad_or_zeros(0).unsqueeze(2) - deviation * tilt.unsqueeze(2);
        step.set(0, (sum / count).reshape(x.sizes()));
      });
}

}  // namespace

Tensor ops::group_norm(const Tensor& input, int64_t num_groups, const std::optional<Tensor>& weight,
                       const std::optional<Tensor>& bias, double eps, bool /*cudnn_enabled*/) {
  const Grouping grouping = checked_grouping("group_norm", input, num_groups, weight, bias);
  parameter_dtype("group_norm", input, {weight, bias});
  return normalize("NativeGroupNormBackward0", grouping,
                   {input, *OptionalTensor(weight), *OptionalTensor(bias)},
                   allocate_moments(input, grouping), eps);
}

Triple ops::native_group_norm(const Tensor& input, const std::optional<Tensor>& weight,
                              const std::optional<Tensor>& bias, int64_t N, int64_t C, int64_t HxW,
                              int64_t group, double eps) {
  const char* const op = "native_group_norm";
  const Grouping grouping = checked_grouping(op, input, group, weight, bias);
  check_stated_sizes(op, input, grouping, {N, C, HxW});
  const ScalarType dtype = parameter_dtype(op, input, {weight, bias});
  const Moments moments = allocate_moments(input, grouping);
  const NormInputs inputs{input, *OptionalTensor(weight), *OptionalTensor(bias)};
  Tensor result = normalize("NativeGroupNormBackward0", grouping, inputs, moments, eps);
  Tensor mean = moments.mean.to(dtype, /*non_blocking=*/false, /*copy=*/true);
  Tensor rstd = moments.rstd.to(dtype, /*non_blocking=*/false, /*copy=*/true);
  record_statistics(mean, rstd, inputs, grouping);
  return {std::move(result), std::move(mean), std::move(rstd)};
}

Triple ops::native_group_norm_backward(const Tensor& grad_out, const Tensor& input,
                                       const Tensor& mean, const Tensor& rstd,
                                       const std::optional<Tensor>& weight, int64_t N, int64_t C,
                                       int64_t HxW, int64_t group,
                                       std::array<bool, 3> output_mask) {
  const char* const op = "native_group_norm_backward";
  const Grouping grouping = checked_grouping(op, input, group, weight, undefined_tensor());
  check_stated_sizes(op, input, grouping, {N, C, HxW});
  const ScalarType dtype = parameter_dtype(op, input, {weight, mean, rstd});
  check_same_dtype(op, grad_out, input);
  TORCH_CHECK(
      grad_out.sizes() == input.sizes() && mean.numel() == N * group && rstd.numel() == N * group,
      op, ": for an input of sizes ", input.sizes(), ", expected a gradient like it and ",
      N * group, " statistics, got sizes ", grad_out.sizes(), ", ", mean.sizes(), " and ",
      rstd.sizes());
  const ScalarType working = working_dtype(input.scalar_type());
  const Moments moments{dense_as(mean.detach(), working), dense_as(rstd.detach(), working), {}};
  auto [of_input, of_weight, of_bias] = normalization_gradients(
      grouping, grad_out, input, *OptionalTensor(weight), moments, output_mask);
  if (output_mask[0]) {
    of_input = of_input.to(input.scalar_type()).contiguous(input.suggest_memory_format());
  }
  if (output_mask[1]) of_weight = of_weight.to(dtype);
  if (output_mask[2]) of_bias = of_bias.to(dtype);
  return {std::move(of_input), std::move(of_weight), std::move(of_bias)};
}

}  // namespace at
