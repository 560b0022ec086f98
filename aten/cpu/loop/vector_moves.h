// The moves and conversions that transfer() has vector code for.
#pragma once

#include <cstddef>
#include <cstdint>

#include "aten/cpu/loop/tile_plan.h"

namespace at::cpu {

// For elements of 4 or 8 bytes, where `to` is consecutive along rows and `from` along columns.
void move_transposed(const Tile& to, const Tile& from, TileSize size);

// `pattern` holds as many copies of the element as fit in it.
void fill_bytes(void* to, uint64_t pattern, size_t bytes);

// Converts a leading part of the elements, perhaps none, and returns its length.
int64_t convert_leading(void* to, ScalarType to_dtype, const void* from, ScalarType from_dtype,
                        int64_t count);

}  // namespace at::cpu
