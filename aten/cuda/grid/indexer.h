// From the number of an item to its offset in each of N arrays. It is 64-bit where need be, and
// no dim lies on an axis of the grid, so no size meets a limit of the hardware.
//
//   const Indexer<2> indexer(dims_of(out.sizes(), {out, self}));
//   const auto [to, from] = indexer(item);
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

#include "aten/cuda/grid/arithmetic.h"
#include "aten/tensor.h"
#include "c10/small_vector.h"

namespace at::gpu {

// Divides numbers in [0, 2^63) with a product and a shift, since a GPU has no divider.
class Divisor {
 public:
  template <typename Number>
  struct DivisionOf {
    Number quotient;
    Number remainder;
  };
  using Division = DivisionOf<int64_t>;

  Divisor() = default;
  // 0 counts as 1, for launches without items.
  explicit Divisor(int64_t divisor);

  TAPER_HD int64_t value() const { return divisor_; }
  TAPER_HD Division divide(int64_t number) const {
    const auto bits = static_cast<uint64_t>(number);
    const auto quotient = static_cast<int64_t>((high_product(bits, factor_) + bits) >> shift_);
    return {quotient, number - quotient * divisor_};
  }
  // In a quarter of the instructions, if the divisor is below 2^31 too.
  TAPER_HD DivisionOf<int32_t> divide_narrow(int32_t number) const {
    const auto bits = static_cast<uint32_t>(number);
    const auto high = static_cast<uint32_t>(uint64_t{bits} * narrow_factor_ >> 32);
    const auto quotient = static_cast<int32_t>((high + bits) >> shift_);
    return {quotient, number - quotient * static_cast<int32_t>(divisor_)};
  }

 private:
  int64_t divisor_ = 1;
  uint64_t factor_ = 1;
  uint32_t narrow_factor_ = 1;
  int shift_ = 0;
};

inline constexpr size_t kMostArrays = 9;
// After merging. A launch takes its arguments by value, so more would slow every one.
inline constexpr int kMostDims = 16;

struct Dim {
  int64_t size;
  std::array<int64_t, kMostArrays> strides;
};

// The innermost comes first.
using Dims = SmallVector<Dim, 6>;

// How an array lies in memory. An absent tensor has strides of 0.
struct Geometry {
  Geometry(IntArrayRef sizes, IntArrayRef strides) : sizes(sizes), strides(strides) {}
  Geometry(const Tensor& tensor);

  IntArrayRef sizes;
  IntArrayRef strides;
};

// Row-major, for the dims of `sizes` whose bit in `chosen` is set. The arrays broadcast.
Dims dims_of(IntArrayRef sizes, ArrayRef<Geometry> arrays, uint64_t chosen = ~uint64_t{0});
// Reordered, so that consecutive items lie side by side in the first array.
Dims in_memory_order(Dims dims);
// The same order of items in fewer dims, but at least one.
Dims merged(const Dims& dims);
int64_t count_of(const Dims& dims);
// Whether the number of items and all offsets fit an int32_t.
bool are_narrow(const Dims& dims);

template <size_t N>
class Indexer {
 public:
  using Offsets = std::array<int64_t, N>;

  explicit Indexer(const Dims& dims) : is_narrow_(are_narrow(dims)) {
    static_assert(N <= kMostArrays);
    for (const Dim& dim : merged(dims)) {
      sizes_[rank_] = Divisor(dim.size);
      for (size_t i = 0; i < N; ++i) strides_[rank_][i] = dim.strides[i];
      ++rank_;
    }
  }

  TAPER_HD Offsets operator()(int64_t item) const {
    return is_narrow_ ? locate(static_cast<int32_t>(item)) : locate(item);
  }

 private:
  template <typename Number>
  TAPER_HD Offsets locate(Number item) const {
    Number offsets[N] = {};
    const auto advance = [&](int d, Number steps) {
      TAPER_UNROLL
      for (size_t i = 0; i < N; ++i) offsets[i] += steps * static_cast<Number>(strides_[d][i]);
    };
    TAPER_KEEP_LOOP
    for (int d = 0; d < rank_ - 1; ++d) {
      Divisor::DivisionOf<Number> place{};
      if constexpr (sizeof item == 4) {
        place = sizes_[d].divide_narrow(item);
      } else {
        place = sizes_[d].divide(item);
      }
      item = place.quotient;
      advance(d, place.remainder);
    }
    advance(rank_ - 1, item);
    Offsets wide;
    TAPER_UNROLL
    for (size_t i = 0; i < N; ++i) wide[i] = offsets[i];
    return wide;
  }

  bool is_narrow_;
  int rank_ = 0;
  Divisor sizes_[kMostDims];
  int64_t strides_[kMostDims][N] = {};
};

// A contiguous tensor as the lines along one of its dims.
struct Lines {
  Lines(const Tensor& tensor, int64_t dim);
  Lines(int64_t outer, int64_t length, int64_t inner)
      : count(outer * inner), length(length), inner(inner) {}

  TAPER_HD int64_t stride() const { return inner.value(); }
  TAPER_HD int64_t start(int64_t line) const {
    const Divisor::Division place = inner.divide(line);
    return place.quotient * length * stride() + place.remainder;
  }

  int64_t count;
  int64_t length;
  Divisor inner;
};

// Any tensor as the lines along the dims whose bit in `reduced` is set, in the row-major order of
// the other dims. A line's elements come in the order of memory, or else in row-major order.
struct ReducedLines {
  ReducedLines(const Tensor& tensor, uint64_t reduced, bool keeps_order = false);
  ReducedLines(const Dims& kept, const Dims& reduced);

  Indexer<1> starts;
  Indexer<1> steps;
  int64_t count;
  int64_t length;
  bool is_along_memory;
};

}  // namespace at::gpu
