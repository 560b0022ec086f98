// The optimizers' updates, each one pass over `count` consecutive elements of all its arrays.
// nn/optim's headers have the formulas. The gradient may be the parameter; no other arrays overlap.
#pragma once

#include <cstddef>

namespace at::cpu {

struct SgdStep {
  double lr;
  double momentum;
  double dampening;
  double weight_decay;
  bool nesterov;
};

// Without momentum, `buffer` is null.
void sgd_step(const SgdStep& step, float* parameter, const float* gradient, float* buffer,
              size_t count);
void sgd_step(const SgdStep& step, double* parameter, const double* gradient, double* buffer,
              size_t count);

struct AdamStep {
  // The learning rate over the first moment's bias correction.
  double step_size;
  double beta1;
  double beta2;
  // One over the square root of the second moment's bias correction.
  double deviation_scale;
  double eps;
  // Adam's weight decay, which adds to the gradient, and AdamW's, which scales the parameter.
  double gradient_decay;
  double parameter_scale;
};

// Without amsgrad, `max_exp_avg_sq` is null.
void adam_step(const AdamStep& step, float* parameter, const float* gradient, float* exp_avg,
               float* exp_avg_sq, float* max_exp_avg_sq, size_t count);
void adam_step(const AdamStep& step, double* parameter, const double* gradient, double* exp_avg,
               double* exp_avg_sq, double* max_exp_avg_sq, size_t count);

}  // namespace at::cpu
