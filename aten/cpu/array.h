// What a CPU kernel knows of a tensor: a pointer, sizes and strides. It owns nothing.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "c10/array_ref.h"
#include "c10/scalar.h"
#include "c10/scalar_type.h"
#include "c10/small_vector.h"

namespace at::cpu {

struct Array {
  void* data;
  IntArrayRef sizes;
  // In elements. Those of a tensor are never negative.
  IntArrayRef strides;
  int64_t numel;
  ScalarType dtype;
  bool is_contiguous;

  // False for an optional argument that is absent.
  bool defined() const { return dtype != ScalarType::Undefined; }
  int64_t dim() const { return static_cast<int64_t>(sizes.size()); }
  int64_t itemsize() const { return static_cast<int64_t>(elementSize(dtype)); }

  template <typename T>
  T* as() const {
    return static_cast<T*>(data);
  }
};

}  // namespace at::cpu
