// One thread's share of a product: cuts it into blocks that fit the caches, packs the operands that
// are worth packing, and runs a kernel on each block.
#pragma once

#include <cstdint>

#include "aten/cpu/gemm/kernels.h"
#include "aten/cpu/gemm/method.h"
#include "aten/cpu/gemm/product.h"

namespace at::cpu::detail {

// `product` is already transposed if the method says so, and none of its sizes is zero.
template <typename T>
void multiply_in_blocks(const Kernels<T>& kernels, const Method& method, const Product<T>& product);

// Up to this size, choosing a method and blocks would take much of a product's time.
inline constexpr int64_t kTinySize = 16;

template <typename T>
bool is_tiny(const Product<T>& p) {
  return p.m <= kTinySize && p.n <= kTinySize && p.k <= kTinySize && p.c.col_stride == 1;
}

template <typename T>
void multiply_tiny(const Kernels<T>& kernels, const Product<T>& p);

}  // namespace at::cpu::detail
