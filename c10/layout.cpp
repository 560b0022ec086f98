#include "c10/layout.h"

#include <algorithm>
#include <numeric>

namespace c10 {

std::ostream& operator<<(std::ostream& stream, Layout layout) {
  return stream << (layout == kSparse ? "Sparse" : "Strided");
}

std::ostream& operator<<(std::ostream& stream, MemoryFormat format) {
  switch (format) {
    case MemoryFormat::Contiguous:
      return stream << "Contiguous";
    case MemoryFormat::Preserve:
      return stream << "Preserve";
    case MemoryFormat::ChannelsLast:
      return stream << "ChannelsLast";
    case MemoryFormat::ChannelsLast3d:
      return stream << "ChannelsLast3d";
  }
  return stream << "Unknown";
}

namespace detail {
namespace {

bool rank_fits(MemoryFormat format, size_t rank) {
  return format == MemoryFormat::Contiguous ||
         (format == MemoryFormat::ChannelsLast && rank == 4) ||
         (format == MemoryFormat::ChannelsLast3d && rank == 5);
}

// A dim of size 1 may have any stride.
bool is_dense_in_order(IntArrayRef sizes, IntArrayRef strides, IntArrayRef order) {
  int64_t expected = 1;
  for (auto dim = order.rbegin(); dim != order.rend(); ++dim) {
    if (sizes[*dim] != 1 && strides[*dim] != expected) return false;
    expected *= sizes[*dim];
  }
  return true;
}

}  // namespace

int64_t wrap_unusual_dim(int64_t dim, int64_t rank, bool wrap_scalar) {
  TORCH_CHECK_INDEX(rank > 0 || wrap_scalar, "Dimension specified as ", dim,
                    " but tensor has no dimensions");
  const int64_t count = std::max<int64_t>(rank, 1);
  TORCH_CHECK_INDEX(dim >= -count && dim < count,
                    "Dimension out of range (expected to be in range of [", -count, ", ", count - 1,
                    "], but got ", dim, ")");
  return 0;
}

int64_t checked_numel(IntArrayRef sizes) {
  int64_t numel = 1;
  bool overflows = false;
  for (const int64_t size : sizes) {
    TORCH_CHECK(size >= 0, "Trying to create tensor with negative dimension ", size, ": ", sizes);
    overflows |= __builtin_mul_overflow(numel, size, &numel);
  }
  TORCH_CHECK(!overflows, "The number of elements overflows for sizes ", sizes);
  return numel;
}

int64_t checked_span(IntArrayRef sizes, IntArrayRef strides) {
  TORCH_CHECK(sizes.size() == strides.size(), "sizes ", sizes, " and strides ", strides,
              " must have the same length");
  const bool is_empty = checked_numel(sizes) == 0;
  int64_t span = 1;
  bool overflows = false;
  for (size_t d = 0; d < sizes.size(); ++d) {
    TORCH_CHECK(strides[d] >= 0, "Negative strides are not supported, got strides ", strides);
    int64_t reach = 0;
    overflows |= __builtin_mul_overflow(sizes[d] - 1, strides[d], &reach);
    overflows |= __builtin_add_overflow(span, reach, &span);
  }
  if (is_empty) return 0;
  TORCH_CHECK(!overflows, "Storage size calculation overflowed with sizes ", sizes, " and strides ",
              strides);
  return span;
}

DimVector strides_in_order(IntArrayRef sizes, IntArrayRef order) {
  DimVector strides(sizes.size());
  int64_t stride = 1;
  for (auto dim = order.rbegin(); dim != order.rend(); ++dim) {
    strides[*dim] = stride;
    const bool overflows =
        __builtin_mul_overflow(stride, std::max<int64_t>(sizes[*dim], 1), &stride);
    TORCH_CHECK(!overflows, "Stride calculation overflowed for sizes ", sizes);
  }
  return strides;
}

DimVector dim_order(MemoryFormat format, int64_t rank) {
  TORCH_CHECK(rank_fits(format, rank), "A tensor of rank ", rank, " cannot have memory format ",
              format);
  DimVector order(rank);
  std::iota(order.begin(), order.end(), 0);
  if (format != MemoryFormat::Contiguous) {
    order.erase(order.begin() + 1);
    order.push_back(1);
  }
  return order;
}

DimVector strides_for(IntArrayRef sizes, MemoryFormat format) {
  return strides_in_order(sizes, dim_order(format, std::ssize(sizes)));
}

bool has_format(IntArrayRef sizes, IntArrayRef strides, MemoryFormat format) {
  return rank_fits(format, sizes.size()) &&
         is_dense_in_order(sizes, strides, dim_order(format, std::ssize(sizes)));
}

bool is_dense(IntArrayRef sizes, IntArrayRef strides) {
  DimVector order = dim_order(MemoryFormat::Contiguous, std::ssize(sizes));
  std::ranges::sort(order, [&](int64_t a, int64_t b) { return strides[a] > strides[b]; });
  return is_dense_in_order(sizes, strides, order);
}

MemoryFormat nearest_format(IntArrayRef sizes, IntArrayRef strides) {
  const MemoryFormat format =
      sizes.size() == 4 ? MemoryFormat::ChannelsLast : MemoryFormat::ChannelsLast3d;
  if (!rank_fits(format, sizes.size()) || strides[1] == 0) return MemoryFormat::Contiguous;
  const DimVector order = dim_order(format, std::ssize(sizes));
  int64_t covered = 0;
  for (size_t i = order.size(); i-- > 0;) {
    const int64_t dim = order[i];
    // With one element per sample, both formats fit, and the plain one wins.
    const bool is_ambiguous = dim == 0 && covered == strides[1];
    if (sizes[dim] == 0 || strides[dim] < covered || is_ambiguous) return MemoryFormat::Contiguous;
    covered = strides[dim] * sizes[dim];
  }
  return format;
}

}  // namespace detail
}  // namespace c10
