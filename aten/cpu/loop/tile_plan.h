// The iteration plan of all element-wise work: it broadcasts the operands to the first one, orders
// the dims by its strides, merges those that it can, and cuts the two innermost into tiles that fit
// the first-level cache. Any range of tiles can be visited on its own, so threads can share them.
//
//   const TilePlan plan({&out, &in});
//   plan.visit(0, plan.tile_count(), [](const Tile* tiles, TileSize size) { ... });
#pragma once

#include <cstdint>

#include "aten/cpu/array.h"
#include "c10/function_ref.h"

namespace at::cpu {

inline constexpr size_t kMaxOperands = 8;

struct TileSize {
  int64_t rows;
  int64_t columns;

  int64_t count() const { return rows * columns; }
  bool operator==(const TileSize& other) const = default;
};

// One operand's part of a tile. The strides count elements.
struct Tile {
  void* data;
  int64_t row_stride;
  int64_t column_stride;
  ScalarType dtype;

  void* row(int64_t index) const {
    return static_cast<char*>(data) + index * row_stride * static_cast<int64_t>(elementSize(dtype));
  }
};

class TilePlan {
 public:
  // The first operand must not be empty.
  explicit TilePlan(ArrayRef<const Array*> operands);

  int64_t tile_count() const { return tile_count_; }
  // Tiles at the edges are smaller.
  TileSize tile_size() const { return tile_size_; }
  Tile first_tile(size_t operand) const;

  // The callback gets one Tile per operand.
  void visit(int64_t begin, int64_t end, function_ref<void(const Tile*, TileSize)> callback) const;

 private:
  struct Dim {
    int64_t size;
    int64_t strides[kMaxOperands];
  };

  void collect_dims();
  void merge_dims();
  void choose_tiles();

  SmallVector<const Array*, kMaxOperands> operands_;
  // From the innermost; at least two.
  SmallVector<Dim, 6> dims_;
  TileSize tile_size_{};
  int64_t tile_count_ = 0;
};

}  // namespace at::cpu
