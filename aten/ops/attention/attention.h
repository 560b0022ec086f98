// The two ways to compute attention. Their operands have been checked, and are all float32 or all
// float64.
#pragma once

#include "aten/tensor.h"

namespace at::ops {

struct Attention {
  Tensor query;
  Tensor key;
  Tensor value;
  Tensor mask;  // Undefined, or added to the scores.
  bool is_causal;
  double scale;
};

// Repeats each head of `shared` for the heads of `query` that share it.
Tensor repeat_heads(const Tensor& shared, const Tensor& query);

// The whole matrix of weights, from differentiable operators. Batch dims broadcast. A query that
// may see nothing has weights of zero.
Tensor attention_weights(const Attention& operands);

// Never holds the whole matrix. Operands are [batch, heads, rows, columns] and not empty, and the
// heads of the key and value divide the others'. The mask gets no gradient.
Tensor fused_attention(const Attention& operands, bool follows_query_strides);

}  // namespace at::ops
