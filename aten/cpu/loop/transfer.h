// Moves elements between any strides and dtypes, on the calling thread. The source and the
// destination must not overlap.
#pragma once

#include <cstdint>

#include "aten/cpu/loop/tile_plan.h"

namespace at::cpu {

// Converts `count` consecutive elements.
void convert(void* to, ScalarType to_dtype, const void* from, ScalarType from_dtype, int64_t count);

// Writes `count` consecutive copies of the element at `value`.
void repeat_element(void* to, const void* value, size_t itemsize, int64_t count);

void transfer(const Tile& to, const Tile& from, TileSize size);

}  // namespace at::cpu
