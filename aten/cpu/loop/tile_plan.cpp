#include "aten/cpu/loop/tile_plan.h"

#include <algorithm>

namespace at::cpu {
namespace {

constexpr int64_t kTileElements = 2048;
// A transposed operand is read across its rows. Narrow tiles use each cache line whole.
constexpr int64_t kTransposedColumns = 64;

int64_t divide_up(int64_t total, int64_t part) {
  return total <= part ? 1 : (total - 1) / part + 1;
}

}  // namespace

TilePlan::TilePlan(ArrayRef<const Array*> operands) : operands_(operands) {
  TORCH_INTERNAL_ASSERT(operands.size() <= kMaxOperands);
  collect_dims();
  merge_dims();
  while (dims_.size() < 2) dims_.push_back({1, {}});
  choose_tiles();
}

void TilePlan::collect_dims() {
  const Array& first = *operands_[0];
  for (int64_t back = 1; back <= first.dim(); ++back) {
    Dim dim{first.sizes[first.dim() - back], {}};
    if (dim.size == 1) continue;
    for (size_t i = 0; i < operands_.size(); ++i) {
      const int64_t own = operands_[i]->dim() - back;
      if (own >= 0 && operands_[i]->sizes[own] != 1) dim.strides[i] = operands_[i]->strides[own];
    }
    const Dim* position = dims_.end();
    while (position != dims_.begin() && position[-1].strides[0] > dim.strides[0]) --position;
    dims_.insert(position, dim);
  }
}

void TilePlan::merge_dims() {
  for (size_t d = 1; d < dims_.size();) {
    Dim& inner = dims_[d - 1];
    bool continues = true;
    for (size_t i = 0; i < operands_.size(); ++i) {
      continues &= dims_[d].strides[i] == inner.strides[i] * inner.size;
    }
    if (continues) {
      inner.size *= dims_[d].size;
      dims_.erase(&dims_[d]);
    } else {
      ++d;
    }
  }
}

void TilePlan::choose_tiles() {
  int64_t most_columns = kTileElements;
  for (size_t i = 1; i < operands_.size() && most_columns == kTileElements; ++i) {
    if (dims_[0].strides[i] <= 1) continue;
    // The rows of a tile follow the dim along which this operand is contiguous.
    Dim* const dense = std::find_if(dims_.begin() + 1, dims_.end(),
                                    [&](const Dim& dim) { return dim.strides[i] == 1; });
    if (dense == dims_.end()) continue;
    std::rotate(dims_.begin() + 1, dense, dense + 1);
    if (dims_[1].size * kTransposedColumns < kTileElements) {
      most_columns = kTileElements / dims_[1].size;
    } else {
      most_columns = kTransposedColumns;
    }
  }
  tile_size_.columns = std::min(dims_[0].size, most_columns);
  tile_size_.rows =
      dims_[1].size == 1 ? 1 : std::min(dims_[1].size, kTileElements / tile_size_.columns);
  tile_count_ =
      divide_up(dims_[0].size, tile_size_.columns) * divide_up(dims_[1].size, tile_size_.rows);
  for (size_t d = 2; d < dims_.size(); ++d) tile_count_ *= dims_[d].size;
}

Tile TilePlan::first_tile(size_t operand) const {
  return {operands_[operand]->data, dims_[1].strides[operand], dims_[0].strides[operand],
          operands_[operand]->dtype};
}

void TilePlan::visit(int64_t begin, int64_t end,
                     function_ref<void(const Tile*, TileSize)> callback) const {
  const auto step = [&](size_t d) {
    return d == 0 ? tile_size_.columns : (d == 1 ? tile_size_.rows : 1);
  };
  DimVector position(dims_.size());
  int64_t rest = begin;
  for (size_t d = 0; rest > 0; ++d) {
    const int64_t steps = divide_up(dims_[d].size, step(d));
    position[d] = rest % steps * step(d);
    rest /= steps;
  }

  Tile tiles[kMaxOperands];
  for (size_t i = 0; i < operands_.size(); ++i) tiles[i] = first_tile(i);
  for (int64_t index = begin; index < end; ++index) {
    for (size_t i = 0; i < operands_.size(); ++i) {
      int64_t offset = 0;
      for (size_t d = 0; d < dims_.size(); ++d) offset += position[d] * dims_[d].strides[i];
      tiles[i].data = operands_[i]->as<char>() + offset * operands_[i]->itemsize();
    }
    callback(tiles, {std::min(tile_size_.rows, dims_[1].size - position[1]),
                     std::min(tile_size_.columns, dims_[0].size - position[0])});
    for (size_t d = 0; d < dims_.size(); ++d) {
      position[d] += step(d);
      if (position[d] < dims_[d].size) break;
      position[d] = 0;
    }
  }
}

}  // namespace at::cpu
