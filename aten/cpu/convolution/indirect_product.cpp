#include "aten/cpu/convolution/indirect_product.h"

#include <algorithm>

#include "aten/cpu/gemm/sizes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/convolution/indirect_product.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/gemm/registers-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::convolution::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using detail::HWY_NAMESPACE::kLanes;
using detail::HWY_NAMESPACE::kPanelVectors;
using detail::HWY_NAMESPACE::store_first;
using detail::HWY_NAMESPACE::Tag;
using detail::HWY_NAMESPACE::Vector;

// Every loop over a tile's rows and vectors is unrolled, so that its sums are registers.
template <typename T, int kVectors>
HWY_NOINLINE void multiply_in_tiles(const IndirectProduct<T>& p) {
  // Each row also takes a pointer register, which rules out more than eight.
  constexpr int kRows = kVectors == kPanelVectors ? 6 : 8;
  constexpr int64_t kStep = kLanes<T>;
  const Tag<T> d;
  const int64_t rows = std::ssize(p.row_offsets);
  const int64_t last_lanes = p.cols - ((kVectors - 1) * kStep);
  const auto load = [&](const T* row, int v) HWY_ATTR {
    return v + 1 < kVectors ? hn::LoadU(d, row + (v * kStep))
                            : hn::LoadN(d, row + (v * kStep), last_lanes);
  };
  for (int64_t first = 0; first < rows; first += kRows) {
    const T* a[kRows];
    Vector<T> sums[kRows][kVectors];
    HWY_UNROLL(8)
    for (int i = 0; i < kRows; ++i) {
      // The last tile repeats its last row.
      a[i] = p.a + p.row_offsets[std::min(first + i, rows - 1)];
      HWY_UNROLL(4)
      for (int v = 0; v < kVectors; ++v)
        sums[i][v] = p.bias == nullptr ? hn::Zero(d) : load(p.bias, v);
    }
    const T* b = p.b;
    HWY_UNROLL(2)
    for (const int64_t offset : p.term_offsets) {
      Vector<T> factors[kVectors];
      HWY_UNROLL(4)
      for (int v = 0; v < kVectors; ++v, b += kStep) factors[v] = hn::LoadU(d, b);
      HWY_UNROLL(8)
      for (int i = 0; i < kRows; ++i) {
        const auto element = hn::Set(d, a[i][offset]);
        HWY_UNROLL(4)
        for (int v = 0; v < kVectors; ++v) sums[i][v] = hn::MulAdd(element, factors[v], sums[i][v]);
      }
    }
    HWY_UNROLL(8)
    for (int i = 0; i < kRows; ++i) {
      if (first + i >= rows) continue;
      T* const c = p.c + p.c_offsets[first + i];
      HWY_UNROLL(4)
      for (int v = 0; v < kVectors; ++v) {
        const auto sum = p.adds_to_c ? hn::Add(sums[i][v], load(c, v)) : sums[i][v];
        if (v + 1 < kVectors || last_lanes == kStep) {
          hn::StoreU(sum, d, c + (v * kStep));
        } else {
          store_first(sum, d, c + (v * kStep), last_lanes);
        }
      }
    }
  }
}

template <typename T, int kVectors = kPanelVectors>
void multiply(const IndirectProduct<T>& p) {
  if constexpr (kVectors > 1) {
    if (p.cols <= int64_t{kVectors - 1} * kLanes<T>) return multiply<T, kVectors - 1>(p);
  }
  // Short sums are more accurate, and keep their part of A in the level 1 cache.
  const int64_t terms = std::ssize(p.term_offsets);
  const int64_t depth = detail::even_block(terms, 256, 1);
  IndirectProduct<T> block = p;
  int64_t first = 0;
  do {
    block.term_offsets = p.term_offsets.subspan(first, std::min(depth, terms - first));
    block.b = p.b + (first * kVectors * kLanes<T>);
    multiply_in_tiles<T, kVectors>(block);
    block.bias = nullptr;
    block.adds_to_c = true;
    first += depth;
  } while (first < terms);
}

}  // namespace

void multiply_floats(const IndirectProduct<float>& product) { multiply(product); }
void multiply_doubles(const IndirectProduct<double>& product) { multiply(product); }

}  // namespace at::cpu::convolution::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::cpu::convolution {

HWY_EXPORT(multiply_floats);
HWY_EXPORT(multiply_doubles);

void multiply_indirectly(const IndirectProduct<float>& product) {
  HWY_DYNAMIC_DISPATCH(multiply_floats)(product);
}

void multiply_indirectly(const IndirectProduct<double>& product) {
  HWY_DYNAMIC_DISPATCH(multiply_doubles)(product);
}

}  // namespace at::cpu::convolution
#endif
