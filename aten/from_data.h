// Tensors from a program's own data. at::tensor copies it and keeps its type; from_blob does not
// copy, so the data must outlive the tensor and its views, or be handed over with a deleter.
//
//   at::from_blob(pixels.data(), {height, width}, at::kByte);
#pragma once

#include <functional>
#include <initializer_list>

#include "aten/tensor.h"

namespace at {

Tensor from_blob(void* data, IntArrayRef sizes, const TensorOptions& options = {});
Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides,
                 const TensorOptions& options = {});
Tensor from_blob(void* data, IntArrayRef sizes, const std::function<void(void*)>& deleter,
                 const TensorOptions& options = {});
Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides,
                 const std::function<void(void*)>& deleter, const TensorOptions& options = {});

namespace detail {

// A vector of `count` elements of `dtype`, copied and then converted as `options` ask.
Tensor copy_of_values(const void* values, size_t count, ScalarType dtype,
                      const TensorOptions& options);

}  // namespace detail

#define AT_DEFINE_TENSOR(T, name)                                                            \
  inline Tensor tensor(ArrayRef<T> values, const TensorOptions& options = {}) {              \
    return detail::copy_of_values(values.data(), values.size(), k##name, options);           \
  }                                                                                          \
  inline Tensor tensor(std::initializer_list<T> values, const TensorOptions& options = {}) { \
    return at::tensor(ArrayRef<T>(values), options);                                         \
  }                                                                                          \
  inline Tensor tensor(T value, const TensorOptions& options = {}) {                         \
    return at::tensor(ArrayRef<T>(value), options);                                          \
  }
C10_FOR_EACH_SCALAR_TYPE(AT_DEFINE_TENSOR)
#undef AT_DEFINE_TENSOR

}  // namespace at
