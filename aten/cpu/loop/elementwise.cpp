#include "aten/cpu/loop/elementwise.h"

#include <algorithm>

#include "aten/cpu/loop/tile_plan.h"
#include "aten/cpu/loop/transfer.h"
#include "aten/parallel/parallel.h"
#include "c10/memory_pool.h"

namespace at::cpu {
namespace {

// Shorter rows are gathered, so that one call of the inner loop serves many.
constexpr int64_t kShortestRow = 32;
// Up to this many elements, the single numbers among the operands are spread out on the stack.
constexpr int64_t kTinyCount = 64;

ScalarType loop_type(LoopTypes types, size_t operand) {
  return operand == 0 ? types.output : types.inputs;
}

// Runs the inner loop on one thread's tiles.
class TileRunner {
 public:
  TileRunner(const TilePlan& plan, size_t operand_count, LoopTypes types, InnerLoop inner_loop)
      : operand_count_(operand_count),
        inner_loop_(inner_loop),
        scratch_(operand_count * buffer_words(plan)) {
    const TileSize size = plan.tile_size();
    joins_rows_ = size.rows > 1 && size.columns < kShortestRow;
    for (size_t i = 0; i < operand_count; ++i) {
      const Tile tile = plan.first_tile(i);
      Lane& lane = lanes_[i];
      lane.buffer = {&scratch_[i * buffer_words(plan)], 0, 1, loop_type(types, i)};
      lane.is_buffered = tile.dtype != lane.buffer.dtype || tile.column_stride != 1 ||
                         (joins_rows_ && tile.row_stride != size.columns);
    }
  }

  void run(const Tile* tiles, TileSize size) {
    Tile views[kMaxOperands];
    for (size_t i = 0; i < operand_count_; ++i) {
      Lane& lane = lanes_[i];
      lane.buffer.row_stride = size.columns;
      views[i] = lane.is_buffered ? lane.buffer : tiles[i];
      // A broadcast operand is often the same from one tile to the next.
      if (i == 0 || !lane.is_buffered || (lane.source == tiles[i].data && lane.size == size)) {
        continue;
      }
      transfer(lane.buffer, tiles[i], size);
      lane.source = tiles[i].data;
      lane.size = size;
    }
    const TileSize calls = joins_rows_ ? TileSize{1, size.count()} : size;
    void* runs[kMaxOperands];
    for (int64_t r = 0; r < calls.rows; ++r) {
      for (size_t i = 0; i < operand_count_; ++i) runs[i] = views[i].row(r);
      inner_loop_(runs, calls.columns);
    }
    if (lanes_[0].is_buffered) transfer(tiles[0], views[0], size);
  }

 private:
  struct Lane {
    bool is_buffered;
    Tile buffer;
    // What the buffer holds now.
    const void* source = nullptr;
    TileSize size;
  };

  // Whole cache lines of the widest element.
  static size_t buffer_words(const TilePlan& plan) { return (plan.tile_size().count() + 7) & ~7; }

  size_t operand_count_;
  InnerLoop inner_loop_;
  c10::detail::Scratch<uint64_t> scratch_;
  bool joins_rows_;
  Lane lanes_[kMaxOperands];
};

C10_NOINLINE void run_tiles(ArrayRef<const Array*> operands, LoopTypes types, int64_t grain,
                            InnerLoop inner_loop) {
  const TilePlan plan(operands);
  const int64_t tile_grain = std::max<int64_t>(grain / plan.tile_size().count(), 1);
  parallel_for(0, plan.tile_count(), tile_grain, [&](int64_t begin, int64_t end) {
    TileRunner runner(plan, operands.size(), types, inner_loop);
    plan.visit(begin, end, [&](const Tile* tiles, TileSize size) { runner.run(tiles, size); });
  });
}

C10_NOINLINE void run_flat_on_threads(ArrayRef<const Array*> operands, int64_t grain,
                                      InnerLoop inner_loop) {
  // Threads get whole cache lines.
  constexpr int64_t kUnit = 64;
  const int64_t count = operands[0]->numel;
  parallel_for(0, (count + kUnit - 1) / kUnit, grain / kUnit, [&](int64_t begin, int64_t end) {
    void* runs[kMaxOperands];
    for (size_t i = 0; i < operands.size(); ++i) {
      runs[i] = operands[i]->as<char>() + begin * kUnit * operands[i]->itemsize();
    }
    inner_loop(runs, std::min(end * kUnit, count) - begin * kUnit);
  });
}

}  // namespace

void run_elementwise(ArrayRef<const Array*> operands, LoopTypes types, int64_t grain,
                     InnerLoop inner_loop) {
  const int64_t count = operands[0]->numel;
  if (count == 0) return;
  void* runs[kMaxOperands];
  alignas(64) uint64_t spread[kMaxOperands][kTinyCount];
  for (size_t i = 0; i < operands.size(); ++i) {
    const Array& operand = *operands[i];
    const ScalarType type = loop_type(types, i);
    if (operand.is_contiguous && operand.numel == count && operand.dtype == type) {
      runs[i] = operand.data;
    } else if (i > 0 && operand.numel == 1 && count <= kTinyCount) {
      runs[i] = spread[i];
      transfer({runs[i], 0, 1, type}, {operand.data, 0, 0, operand.dtype}, {1, count});
    } else {
      return run_tiles(operands, types, grain, inner_loop);
    }
  }
  if (count <= std::max(grain, kTinyCount)) return inner_loop(runs, count);
  run_flat_on_threads(operands, grain, inner_loop);
}

}  // namespace at::cpu
