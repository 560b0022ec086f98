// One direction of one layer, over all time steps, as a single node of the autograd graph. The
// input's product, and each weight's gradient, is one matrix product for the whole sequence.
#pragma once

#include "aten/ops/recurrent/cell.h"

namespace at::ops {

// Those that a layer lacks are undefined.
struct CellWeights {
  Tensor input;
  Tensor hidden;
  Tensor input_bias;
  Tensor hidden_bias;
  Tensor projection;
};

struct Sweep {
  CellKind kind;
  // The number of rows at each time step. There is a step, and the numbers never grow.
  DimVector batch_sizes;
  bool is_reversed = false;
  // As against one call of a cell.
  bool is_layer = false;
};

struct SweepResult {
  Tensor output;
  CellState last;
};

// `input` and the output have the rows of each time step in turn. Throws, naming `op`, unless the
// sizes agree. All operands are of one dtype, float32 or float64.
SweepResult run_sweep(const char* op, const Sweep& sweep, const Tensor& input,
                      const CellState& first, const CellWeights& weights);

}  // namespace at::ops
