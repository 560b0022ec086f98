#include "aten/cuda/grid/indexer.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "c10/accumulate.h"

namespace at::gpu {

// Granlund and Montgomery, "Division by invariant integers using multiplication", figure 4.1.
Divisor::Divisor(int64_t divisor) : divisor_(std::max<int64_t>(divisor, 1)) {
  const auto bits = static_cast<uint64_t>(divisor_);
  shift_ = static_cast<int>(std::bit_width(bits - 1));
  const unsigned __int128 excess = (uint64_t{1} << shift_) - bits;
  factor_ = static_cast<uint64_t>((excess << 64) / bits) + 1;
  narrow_factor_ = static_cast<uint32_t>((factor_ - 1) >> 32) + 1;
}

Geometry::Geometry(const Tensor& tensor) {
  if (!tensor.defined()) return;
  sizes = tensor.sizes();
  strides = tensor.strides();
}

Dims dims_of(IntArrayRef sizes, ArrayRef<Geometry> arrays, uint64_t chosen) {
  Dims dims;
  for (size_t from_end = 1; from_end <= sizes.size(); ++from_end) {
    const size_t d = sizes.size() - from_end;
    if (sizes[d] == 1 || (chosen >> std::min<size_t>(d, 63) & 1) == 0) continue;
    Dim dim{sizes[d], {}};
    for (size_t i = 0; i < arrays.size(); ++i) {
      const size_t rank = arrays[i].sizes.size();
      if (from_end <= rank && arrays[i].sizes[rank - from_end] != 1) {
        dim.strides[i] = arrays[i].strides[rank - from_end];
      }
    }
    dims.push_back(dim);
  }
  return dims;
}

Dims in_memory_order(Dims dims) {
  // A stride of 0 says nothing of the layout, so those dims go outermost.
  const auto rank = [](const Dim& dim) { return static_cast<uint64_t>(dim.strides[0]) - 1; };
  // An insertion sort is stable without allocating.
  for (Dim* next = dims.begin(); next != dims.end(); ++next) {
    std::rotate(std::ranges::upper_bound(dims.begin(), next, rank(*next), {}, rank), next,
                next + 1);
  }
  return dims;
}

Dims merged(const Dims& dims) {
  Dims result;
  for (const Dim& dim : dims) {
    if (dim.size == 0) return {dim};
    if (dim.size == 1) continue;
    const auto follows = [&](int64_t inner, int64_t outer) {
      return static_cast<__int128>(inner) * result.back().size == outer;
    };
    if (!result.empty() && std::ranges::equal(result.back().strides, dim.strides, follows)) {
      result.back().size *= dim.size;
    } else {
      result.push_back(dim);
    }
  }
  TORCH_CHECK_NOT_IMPLEMENTED(result.size() <= kMostDims, "CUDA kernels take at most ", kMostDims,
                              " dims whose strides do not merge, got ", result.size());
  if (result.empty()) result.push_back({1, {}});
  return result;
}

int64_t count_of(const Dims& dims) {
  int64_t count = 1;
  for (const Dim& dim : dims) count *= dim.size;
  return count;
}

bool are_narrow(const Dims& dims) {
  std::array<__int128, kMostArrays> reach{};
  for (const Dim& dim : dims) {
    for (size_t i = 0; i < kMostArrays; ++i)
      reach[i] += __int128{dim.size} * std::abs(dim.strides[i]);
  }
  return count_of(dims) <= INT32_MAX && std::ranges::max(reach) <= INT32_MAX;
}

Lines::Lines(const Tensor& tensor, int64_t dim) : Lines(1, 1, 1) {
  if (tensor.dim() == 0) return;
  const IntArrayRef sizes = tensor.sizes();
  *this = {c10::multiply_integers(sizes.slice(0, dim)), sizes[dim],
           c10::multiply_integers(sizes.slice(dim + 1))};
}

ReducedLines::ReducedLines(const Tensor& tensor, uint64_t reduced, bool keeps_order)
    : ReducedLines(dims_of(tensor.sizes(), {tensor}, ~reduced),
                   keeps_order ? dims_of(tensor.sizes(), {tensor}, reduced)
                               : in_memory_order(dims_of(tensor.sizes(), {tensor}, reduced))) {}

ReducedLines::ReducedLines(const Dims& kept, const Dims& reduced)
    : starts(kept),
      steps(reduced),
      count(count_of(kept)),
      length(count_of(reduced)),
      is_along_memory(kept.empty() ||
                      (!reduced.empty() && reduced[0].strides[0] < kept[0].strides[0])) {}

}  // namespace at::gpu
