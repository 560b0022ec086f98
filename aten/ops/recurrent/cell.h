// The element-wise part of one time step of each kind of cell, and its gradients. Both are fused
// kernels, except while history is recorded: then they are compositions, and so differentiable.
#pragma once

#include <cstdint>

#include "aten/tensor.h"

namespace at::ops {

enum class CellKind : uint8_t { kLstm, kGru, kTanh, kRelu };

constexpr int64_t gate_count(CellKind kind) {
  if (kind == CellKind::kLstm) return 4;
  return kind == CellKind::kGru ? 3 : 1;
}

// Only an LSTM has `cell`.
struct CellState {
  Tensor hidden;
  Tensor cell;
};

// A step's results, with all that its gradients need.
struct CellStep {
  CellState before;
  Tensor gates;
  Tensor inner;   // An LSTM's next cell state, or a GRU's candidate.
  Tensor output;  // Before any projection.
};

struct CellGradients {
  Tensor input_gates;
  Tensor hidden_gates;
  CellState before;  // Leaves out what reaches the hidden state through its product.
};

// The gates are the products of the input and of the hidden state; the latter is consumed.
// All operands are contiguous matrices of one dtype, float32 or float64.
CellStep advance_cell(CellKind kind, const Tensor& input_gates, const Tensor& hidden_gates,
                      const CellState& before);

CellGradients cell_gradients(CellKind kind, const CellStep& step, const CellState& grad);

}  // namespace at::ops
