// Matrix products in float and double, on raw memory with any strides.
//
// Large products use the thread pool; small ones, and those called inside a parallel region, stay
// on the calling thread. The order of each sum depends on the sizes, the strides and the CPU alone,
// so results have the same bits at any thread count.
//
//   // y = x * transpose(weight) + bias
//   gemm<float>({.m = batch, .n = out, .k = in,
//                .a = {x, in, 1}, .b = {weight, 1, in}, .c = {y, out, 1}, .bias = bias});
#pragma once

#include <cstdint>
#include <span>

#include "aten/cpu/gemm/batch.h"
#include "aten/cpu/gemm/matrix_view.h"
#include "aten/cpu/gemm/product.h"

namespace at::cpu {

template <typename T>
void gemm(const Product<T>& product);

// Computes a product shaped like `first` at each index of `dims`. They share its bias.
template <typename T>
void gemm_batched(const Product<T>& first, std::span<const BatchDim> dims);

template <typename T>
void gemm_batched(const Product<T>& first, int64_t count, BatchStrides strides) {
  const BatchDim dim{count, strides};
  gemm_batched(first, {&dim, 1});
}

// y = alpha * A * x + beta * y, where A is m by k.
template <typename T>
void gemv(int64_t m, int64_t k, T alpha, MatrixView<const T> a, const T* x, int64_t x_stride,
          T beta, T* y, int64_t y_stride) {
  gemm<T>({m, 1, k, a, {x, x_stride, 1}, {y, y_stride, 1}, alpha, beta});
}

template <typename T>
T dot(int64_t count, const T* x, int64_t x_stride, const T* y, int64_t y_stride) {
  T sum = 0;
  gemm<T>({1, 1, count, {x, 1, x_stride}, {y, y_stride, 1}, {&sum, 1, 1}});
  return sum;
}

}  // namespace at::cpu
