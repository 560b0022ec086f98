#include "aten/ops/optimizer/fused_steps.h"

#include <cmath>

#include "aten/generated/memory_ops.h"
#include "aten/generated/optimizer_ops.h"
#include "aten/ops/support/forms.h"
#include "aten/ops/support/overlap.h"

namespace at::ops {
namespace {

// Hands a kernel tensors that are dense and alike in strides and dtype. Usually they already are.
// Any other is replaced by a copy.
class KernelOperands {
 public:
  KernelOperands(const char* op, const Tensor& parameter) : op_(op) {
    check_operand(op, "parameter", parameter);
    check_floating(op, parameter);
    const ScalarType dtype = parameter.scalar_type() == kDouble ? kDouble : kFloat;
    const bool is_usable =
        parameter.scalar_type() == dtype && parameter.is_non_overlapping_and_dense();
    model_ = is_usable ? parameter : allocate(parameter.sizes(), dtype);
  }

  Tensor read(const char* name, const Tensor& tensor) const {
    check_operand(op_, name, tensor);
    TORCH_CHECK(tensor.sizes() == model_.sizes(), op_, ": the ", name,
                " must have the parameter's sizes ", model_.sizes(), ", got ", tensor.sizes());
    const bool is_alike =
        tensor.scalar_type() == model_.scalar_type() &&
        (tensor.is_contiguous() ? model_.is_contiguous() : tensor.strides() == model_.strides());
    if (is_alike && (tensor.is_same(model_) || !spans_intersect(tensor, model_))) return tensor;
    Tensor copy = allocate_strided(model_.sizes(), model_.strides(), model_.scalar_type());
    kernels::copy_elements(copy, tensor);
    return copy;
  }

  // An undefined tensor stays undefined.
  Tensor update(const char* name, const Tensor& tensor) {
    if (!tensor.defined()) return tensor;
    check_writable(op_, tensor, /*needs_grad=*/false);
    check_no_internal_overlap(op_, tensor);
    Tensor operand = read(name, tensor);
    updated_.push_back({.original = &tensor, .operand = operand});
    return operand;
  }

  void finish() const {
    for (const auto& [original, operand] : updated_) {
      if (!operand.is_same(*original)) kernels::copy_elements(*original, operand);
      original->unsafeGetTensorImpl()->bump_version();
    }
  }

 private:
  struct Updated {
    const Tensor* original;
    Tensor operand;
  };

  const char* op_;
  Tensor model_;
  SmallVector<Updated, 4> updated_;
};

}  // namespace

void sgd_step(const Tensor& parameter, const Tensor& gradient, const Tensor& buffer,
              const SgdSettings& settings) {
  KernelOperands operands("SGD", parameter);
  kernels::sgd_update(operands.update("parameter", parameter), operands.read("gradient", gradient),
                      operands.update("momentum_buffer", buffer),
                      {.lr = settings.lr,
                       .momentum = settings.momentum,
                       .dampening = settings.dampening,
                       .weight_decay = settings.weight_decay,
                       .nesterov = settings.nesterov});
  operands.finish();
}

void adam_step(const Tensor& parameter, const Tensor& gradient, const Tensor& exp_avg,
               const Tensor& exp_avg_sq, const Tensor& max_exp_avg_sq,
               const AdamSettings& settings) {
  const auto bias_correction = [&](double beta) { return 1 - std::pow(beta, settings.step); };
  const bool decouples = settings.decouples_decay;
  KernelOperands operands(decouples ? "AdamW" : "Adam", parameter);
  kernels::adam_update(
      operands.update("parameter", parameter), operands.read("gradient", gradient),
      operands.update("exp_avg", exp_avg), operands.update("exp_avg_sq", exp_avg_sq),
      operands.update("max_exp_avg_sq", max_exp_avg_sq),
      {.step_size = settings.lr / bias_correction(settings.beta1),
       .beta1 = settings.beta1,
       .beta2 = settings.beta2,
       .deviation_scale = 1 / std::sqrt(bias_correction(settings.beta2)),
       .eps = settings.eps,
       .gradient_decay = decouples ? 0 : settings.weight_decay,
       .parameter_scale = decouples ? 1 - settings.lr * settings.weight_decay : 1});
  operands.finish();
}

}  // namespace at::ops
