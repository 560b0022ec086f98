#include "c10/tensor_base.h"

namespace c10 {

int64_t TensorBase::_version() const {
  TORCH_CHECK(!is_inference(), "Inference tensors do not track version counter.");
  return defined() ? impl_->version() : 0;
}

std::string TensorBase::toString() const {
  if (!defined()) return "UndefinedType";
  return str(is_sparse() ? "Sparse" : "", DeviceTypeName(device().type()), scalar_type(), "Type");
}

void TensorBase::fail_without_storage() const {
  AT_ERROR("data_ptr: ", defined() ? "a sparse" : "an undefined", " tensor has no storage");
}

void TensorBase::fail_wrong_type(ScalarType expected) const {
  AT_ERROR("data_ptr: expected scalar type ", expected, " but found ", scalar_type());
}

}  // namespace c10
