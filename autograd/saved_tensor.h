// A tensor that a node keeps for its derivative, with the version that it had when it was saved.
#pragma once

#include <cstdint>

#include "aten/tensor.h"

namespace torch::autograd::detail {

// Produces a saved tensor when it is needed, so that it takes no memory until then.
class DeferredTensor : public c10::intrusive_ptr_target {
 public:
  virtual at::Tensor load() = 0;
};

class SavedTensor {
 public:
  SavedTensor() = default;

  // Any tensor but a result of the saving node. It may be undefined.
  static SavedTensor of_input(const at::Tensor& tensor);
  // A result points to the node, so the node keeps only its data.
  static SavedTensor of_result(const at::Tensor& result, uint32_t result_nr);

  // Throws if the tensor has been written to, or released.
  at::Tensor unpack(Node& owner) const;

  // False if it is undefined, or only a number.
  bool holds_data() const;
  const at::Tensor& tensor() const { return tensor_; }
  // Lets go of the tensor. `source` will provide it.
  void defer_to(c10::intrusive_ptr<DeferredTensor> source);

  void accept_write_to(const at::Tensor& written);
  void release();

 private:
  static constexpr int32_t kNoResult = -1;

  at::Tensor checked_tensor(const Node& owner) const;

  at::Tensor tensor_;
  c10::intrusive_ptr<DeferredTensor> deferred_;
  uint32_t version_ = 0;
  int32_t result_nr_ = kNoResult;
  bool is_released_ = false;
};

}  // namespace torch::autograd::detail
