// How elements lie in memory: layouts, memory formats, and the arithmetic on sizes and strides.
// Nothing here touches tensor data.
//
//   strides_for({2, 3, 4}, MemoryFormat::Contiguous);  // {12, 4, 1}
#pragma once

#include <cstdint>
#include <ostream>

#include "c10/array_ref.h"
#include "c10/small_vector.h"

namespace c10 {

enum class Layout : int8_t { Strided, Sparse };
inline constexpr Layout kStrided = Layout::Strided;
inline constexpr Layout kSparse = Layout::Sparse;

enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };

std::ostream& operator<<(std::ostream& stream, Layout layout);
std::ostream& operator<<(std::ostream& stream, MemoryFormat format);

namespace detail {
int64_t wrap_unusual_dim(int64_t dim, int64_t rank, bool wrap_scalar);
}  // namespace detail

// Counts a negative dim from the end; throws IndexError out of range. With `wrap_scalar`, a 0-dim
// tensor accepts 0 and -1.
inline int64_t maybe_wrap_dim(int64_t dim, int64_t rank, bool wrap_scalar = true) {
  if (C10_LIKELY(dim >= -rank && dim < rank)) return dim < 0 ? dim + rank : dim;
  return detail::wrap_unusual_dim(dim, rank, wrap_scalar);
}

namespace detail {

// The product of the sizes. Throws if one is negative or the product overflows.
int64_t checked_numel(IntArrayRef sizes);

// How many elements lie from the first to the last, inclusive; 0 if there are none. Throws if a
// stride is negative or the span overflows.
int64_t checked_span(IntArrayRef sizes, IntArrayRef strides);

// Dense strides in which `order` lists the dims from outermost to innermost.
DimVector strides_in_order(IntArrayRef sizes, IntArrayRef order);

// The dims of `format` from outermost to innermost. Throws if the rank does not fit it.
DimVector dim_order(MemoryFormat format, int64_t rank);

DimVector strides_for(IntArrayRef sizes, MemoryFormat format);

bool has_format(IntArrayRef sizes, IntArrayRef strides, MemoryFormat format);

// Whether some order of the dims makes the elements contiguous.
bool is_dense(IntArrayRef sizes, IntArrayRef strides);

// A channels-last format if the strides are ordered like one, and otherwise Contiguous.
MemoryFormat nearest_format(IntArrayRef sizes, IntArrayRef strides);

}  // namespace detail
}  // namespace c10
