// Element access without checks, for a tensor whose dtype and rank are known. It does not keep the
// tensor alive.
//
//   auto pixels = image.accessor<float, 2>();
//   pixels[row][column] = 0;
#pragma once

#include <cstddef>
#include <cstdint>

#include "c10/array_ref.h"

namespace at {

template <typename T, size_t N>
class TensorAccessor {
  static_assert(N > 0, "use item() or data_ptr() for a 0-dim tensor");

 public:
  TensorAccessor(T* data, const int64_t* sizes, const int64_t* strides)
      : data_(data), sizes_(sizes), strides_(strides) {}

  IntArrayRef sizes() const { return {sizes_, N}; }
  IntArrayRef strides() const { return {strides_, N}; }
  int64_t size(int64_t dim) const { return sizes_[dim]; }
  int64_t stride(int64_t dim) const { return strides_[dim]; }
  T* data() const { return data_; }

  decltype(auto) operator[](int64_t index) const {
    T* const first = data_ + index * strides_[0];
    if constexpr (N == 1) {
      return *first;
    } else {
      return TensorAccessor<T, N - 1>(first, sizes_ + 1, strides_ + 1);
    }
  }

 private:
  T* data_;
  const int64_t* sizes_;
  const int64_t* strides_;
};

}  // namespace at
