// Where the products of a batch lie in memory. A batch is a list of dims, innermost first.
#pragma once

#include <cstdint>
#include <span>

#include "aten/cpu/gemm/product.h"

namespace at::cpu {

// How far each operand moves from one product of a batch to the next, in elements.
struct BatchStrides {
  int64_t a = 0;
  int64_t b = 0;
  int64_t c = 0;
};

struct BatchDim {
  int64_t count = 1;
  BatchStrides strides;
};

inline int64_t count_products(std::span<const BatchDim> dims) {
  int64_t count = 1;
  for (const BatchDim& dim : dims) count *= dim.count;
  return count;
}

template <typename T>
Product<T> product_at(Product<T> first, std::span<const BatchDim> dims, int64_t index) {
  for (const BatchDim& dim : dims) {
    const int64_t step = index < dim.count ? index : index % dim.count;
    index = index < dim.count ? 0 : index / dim.count;
    first.a.data += step * dim.strides.a;
    first.b.data += step * dim.strides.b;
    first.c.data += step * dim.strides.c;
  }
  return first;
}

}  // namespace at::cpu
