// What the loss operators tell their kernels.
#pragma once

#include <cstdint>

namespace at::cpu {

// A loss that picks one class per target.
struct ClassLoss {
  const char* op;
  int64_t classes;
  int64_t ignore_index;
  // Whether the output is one total, and whether that is divided by the total weight.
  bool is_reduced;
  bool is_mean;
};

// A loss of the residual z: `curvature` z^2 up to |z| = `knee`, and `slope` (|z| - knee / 2)
// beyond.
struct ResidualCurve {
  double knee;
  double curvature;
  double slope;
};

}  // namespace at::cpu
