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

// The whole matrix of weights, with derivatives of any order. Batch dims broadcast. A query that
// may see nothing has weights of zero.
Tensor attention_weights(const Attention& operands);

struct AttentionDropout {
  double probability;
  // Undefined, or contiguous int64 that tells for each head which matrix of weights it uses: heads
  // that differ only in their values share one, and so drop the same weights.
  Tensor matrices;
};

// Never holds the whole matrix. Operands are [batch, heads, rows, columns] and not empty, the heads
// of the key and value divide the others', and the mask broadcasts to the scores.
Tensor fused_attention(const Attention& operands, const AttentionDropout& dropout,
                       bool follows_query_strides);

}  // namespace at::ops
