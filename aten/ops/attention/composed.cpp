// Attention through the whole matrix of weights: for second derivatives, empty keys, and devices
// without the fused kernels.

#include <limits>

#include "aten/generated/attention_ops.h"
#include "aten/generated/softmax_ops.h"
#include "aten/ops/attention/attention.h"

namespace at::ops {
namespace {

Tensor weigh_in_one_pass(const Tensor& scores, const Tensor& mask, bool is_causal) {
  Tensor weights = allocate(scores.sizes(), scores);
  kernels::weigh_scores(weights, scores.contiguous(), mask, is_causal);
  record_joint("SafeSoftmaxBackward0", {weights}, {scores, mask}, save(kResult),
               [](Backward& step, const Tensor& result) {
                 const Tensor slopes =
                     softmax_input_grad(step.grad(), result, result.dim() - 1, /*is_log=*/false);
                 step.set(0, slopes);
                 step.set(1, slopes);
               });
  return weights;
}

}  // namespace

Tensor repeat_heads(const Tensor& shared, const Tensor& query) {
  if (shared.size(-3) == query.size(-3)) return shared;
  return shared.repeat_interleave(query.size(-3) / shared.size(-3), -3);
}

Tensor attention_weights(const Attention& operands) {
  constexpr double kMasked = -std::numeric_limits<double>::infinity();
  Tensor scores = at::matmul(operands.query * operands.scale, operands.key.mT());
  if (kernels::has_weigh_scores(scores.device())) {
    return weigh_in_one_pass(scores, operands.mask, operands.is_causal);
  }
  if (operands.mask.defined()) scores = scores + operands.mask;
  if (operands.is_causal) {
    const Tensor future =
        at::ones({scores.size(-2), scores.size(-1)}, scores.options().dtype(kBool)).triu(1);
    scores = scores.masked_fill(future, kMasked);
  }
  const Tensor sees_nothing = scores.eq(kMasked).all(-1, /*keepdim=*/true);
  return scores.masked_fill(sees_nothing, 0).softmax(-1).masked_fill(sees_nothing, 0);
}

}  // namespace at::ops
