// What all normalisations share once their arguments are checked: the kernel calls, and the
// derivative. aten/cpu/normalization/grouping.h describes how they differ.
#pragma once

#include <array>
#include <initializer_list>

#include "aten/cpu/normalization/grouping.h"
#include "aten/ops/support/allocate.h"

namespace at::ops {

// Contiguous, one per sample and group, in the dtype that the kernels compute in.
struct Moments {
  // Absent for an input that is not centred.
  Tensor mean;
  Tensor rstd;
  // Biased. Absent unless the caller wants it.
  Tensor variance;
};

struct NormInputs {
  const Tensor& input;
  const Tensor& weight;
  const Tensor& bias;
};

// The dtype of all the parameters, and so of the statistics that an operator returns: that of the
// input, or float32 for a half input.
ScalarType parameter_dtype(const char* op, const Tensor& input,
                           std::initializer_list<OptionalTensor> parameters);

// For an input of [batch, channels, ...]. It keeps a channels-last layout.
cpu::Grouping channel_grouping(const Tensor& input, int64_t groups, cpu::Statistics statistics);

// Uninitialised.
Tensor allocate_statistic(const Tensor& input, IntArrayRef sizes);

// Fills `moments`, unless they are given. The result's history is named `node`.
Tensor normalize(const char* node, const cpu::Grouping& grouping, const NormInputs& inputs,
                 const Moments& moments, double eps);

// The gradients of the input and, with one dim, of the weight and the bias. They are
// differentiable, and measured statistics count as functions of the input.
std::array<Tensor, 3> normalization_gradients(const cpu::Grouping& grouping, const Tensor& grad,
                                              const Tensor& input, const Tensor& weight,
                                              const Moments& moments, std::array<bool, 3> wanted);

}  // namespace at::ops
