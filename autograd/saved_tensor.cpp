#include "autograd/saved_tensor.h"

#include <utility>

#include "autograd/history.h"

namespace torch::autograd::detail {

SavedTensor SavedTensor::of_input(const at::Tensor& tensor) {
  TORCH_CHECK(!tensor.is_inference(),
              "Inference tensors cannot be saved for backward. Make a clone outside InferenceMode "
              "to get a normal tensor.");
  SavedTensor saved;
  saved.tensor_ = tensor;
  if (tensor.defined()) saved.version_ = tensor.unsafeGetTensorImpl()->version();
  return saved;
}

SavedTensor SavedTensor::of_result(const at::Tensor& result, uint32_t result_nr) {
  if (!result.is_floating_point()) return of_input(result);
  SavedTensor saved = of_input(result.detach());
  saved.result_nr_ = static_cast<int32_t>(result_nr);
  return saved;
}

at::Tensor SavedTensor::checked_tensor(const Node& owner) const {
  TORCH_CHECK(!is_released_, owner.name(),
              ": Trying to backward through the graph a second time, after its saved tensors were "
              "freed. Specify retain_graph=true in the first call of backward() or grad().");
  if (deferred_) return deferred_->load();
  if (!tensor_.defined()) return {};
  const uint32_t version = tensor_.unsafeGetTensorImpl()->version();
  TORCH_CHECK(version == version_, owner.name(),
              ": one of the variables needed for gradient computation has been modified by an "
              "inplace operation: [",
              tensor_.toString(), " ", tensor_.sizes(), "] is at version ", version,
              "; expected version ", version_, " instead.");
  return tensor_;
}

at::Tensor SavedTensor::unpack(Node& owner) const {
  at::Tensor tensor = checked_tensor(owner);
  if (result_nr_ == kNoResult || !c10::detail::records_history()) return tensor;
  at::Tensor result = tensor.detach();
  set_history(result,
              {c10::intrusive_ptr<Node>::reclaim_copy(&owner), static_cast<uint32_t>(result_nr_)});
  return result;
}

bool SavedTensor::holds_data() const {
  // A number is part of the formula, as it is in libtorch's overloads for scalars.
  return tensor_.defined() && !tensor_.unsafeGetTensorImpl()->is_wrapped_number();
}

void SavedTensor::defer_to(c10::intrusive_ptr<DeferredTensor> source) {
  deferred_ = std::move(source);
  tensor_.reset();
}

void SavedTensor::accept_write_to(const at::Tensor& written) {
  if (result_nr_ != kNoResult && tensor_.is_alias_of(written)) {
    version_ = tensor_.unsafeGetTensorImpl()->version();
  }
}

void SavedTensor::release() {
  if (!holds_data() && !deferred_) return;
  defer_to(nullptr);
  is_released_ = true;
}

}  // namespace torch::autograd::detail
