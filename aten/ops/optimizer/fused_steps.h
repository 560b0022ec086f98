// The optimizers' updates, for tensors of any layout and floating-point dtype. Each writes to the
// parameter and to its state, bumps their versions, and records no history. nn/optim's headers have
// the formulas.
#pragma once

#include <cstdint>

#include "aten/tensor.h"

namespace at::ops {

struct SgdSettings {
  double lr;
  double momentum;
  double dampening;
  double weight_decay;
  bool nesterov;
};

// Without momentum, `buffer` is undefined.
void sgd_step(const Tensor& parameter, const Tensor& gradient, const Tensor& buffer,
              const SgdSettings& settings);

struct AdamSettings {
  // Counted from 1.
  int64_t step;
  double lr;
  double beta1;
  double beta2;
  double eps;
  double weight_decay;
  // AdamW's weight decay, which bypasses the moments.
  bool decouples_decay;
};

// Without amsgrad, `max_exp_avg_sq` is undefined.
void adam_step(const Tensor& parameter, const Tensor& gradient, const Tensor& exp_avg,
               const Tensor& exp_avg_sq, const Tensor& max_exp_avg_sq,
               const AdamSettings& settings);

}  // namespace at::ops
