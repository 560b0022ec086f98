#include "aten/ops/support/derivative.h"

namespace at::ops {
namespace {

const Tensor* const* find_tracked(ArrayRef<const Tensor*> inputs) {
  return std::ranges::find_if(inputs, [](const Tensor* input) { return input->requires_grad(); });
}

}  // namespace

bool recording::is_needed(ArrayRef<const Tensor*> inputs) {
  return c10::detail::records_history() && find_tracked(inputs) != inputs.end();
}

void recording::submit(const at::detail::Recording& recording,
                       std::unique_ptr<at::detail::Derivative> derivative) {
  const Tensor& tracked = **find_tracked(recording.inputs);
  at::detail::find_autograd(tracked)->record(recording, std::move(derivative));
}

void record_missing_derivative(const char* op, const TensorRefs& results,
                               const TensorRefs& inputs) {
  record_joint("NotImplemented", results, inputs, save(), [op](Backward& /*step*/) {
    C10_THROW_ERROR(NotImplementedError, "the derivative for '", op, "' is not implemented");
  });
}

}  // namespace at::ops
