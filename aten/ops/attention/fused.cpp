// Attention through the blocked kernels, and its derivative.

#include "aten/generated/attention_ops.h"
#include "aten/ops/attention/attention.h"

namespace at::ops {
namespace {

bool has_contiguous_rows(const Tensor& tensor) {
  return tensor.stride(-1) == 1 || tensor.size(-1) == 1;
}

void set_composed_gradients(Backward& step, Attention operands) {
  const int64_t shared_heads = operands.key.size(1);
  const auto sum_groups = [&](const Tensor& grad) {
    return grad.unflatten(1, {shared_heads, grad.size(1) / shared_heads}).sum(2);
  };
  operands.key = repeat_heads(operands.key, operands.query);
  const Tensor weights = attention_weights(operands);
  const Tensor pull = at::matmul(step.grad(), repeat_heads(operands.value, operands.query).mT());
  const Tensor slopes =
      weights * (pull - (pull * weights).sum(-1, /*keepdim=*/true)) * operands.scale;
  if (step.needs(0)) step.set(0, at::matmul(slopes, operands.key));
  if (step.needs(1)) step.set(1, sum_groups(at::matmul(slopes.mT(), operands.query)));
  if (step.needs(2)) step.set(2, sum_groups(at::matmul(weights.mT(), step.grad())));
}

void set_fused_gradients(Backward& step, const Attention& operands, const Tensor& result,
                         const Tensor& statistics) {
  const auto zeros_for = [&](size_t input, const Tensor& operand) {
    return step.needs(input) ? at::zeros_like(operand) : Tensor();
  };
  std::array gradients{zeros_for(0, operands.query), zeros_for(1, operands.key),
                       zeros_for(2, operands.value)};
  const Tensor grad = has_contiguous_rows(step.grad()) ? step.grad() : step.grad().contiguous();
  kernels::attend_gradients(grad, result, statistics, operands.query, operands.key, operands.value,
                            operands.mask, operands.is_causal, operands.scale, gradients[0],
                            gradients[1], gradients[2]);
  for (size_t i = 0; i < gradients.size(); ++i) {
    if (step.needs(i)) step.set(i, std::move(gradients[i]));
  }
}

}  // namespace

Tensor fused_attention(const Attention& operands, bool follows_query_strides) {
  const Tensor& query = operands.query;
  const auto per_query = [&](int64_t columns) {
    return allocate({query.size(0), query.size(1), query.size(2), columns}, query.scalar_type());
  };
  Tensor result = follows_query_strides ? at::empty_like(query) : Tensor();
  if (!result.defined() || !has_contiguous_rows(result)) result = per_query(operands.value.size(3));
  const Tensor statistics = per_query(2);
  kernels::attend(result, statistics, query, operands.key, operands.value, operands.mask,
                  operands.is_causal, operands.scale);
  record_joint("ScaledDotProductFlashAttentionForCpuBackward0", {result},
               {query, operands.key, operands.value},
               save(query, operands.key, operands.value, operands.mask, kResult, statistics),
               [is_causal = operands.is_causal, scale = operands.scale](
                   Backward& step, const Tensor& q, const Tensor& k, const Tensor& v,
                   const Tensor& mask, const Tensor& out, const Tensor& kept) {
                 const Attention saved{q, k, v, mask, is_causal, scale};
                 if (needs_grad(step.grad(), q, k, v)) return set_composed_gradients(step, saved);
                 set_fused_gradients(step, saved, out, kept);
               });
  return result;
}

}  // namespace at::ops
