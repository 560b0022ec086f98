// The iteration plan of all indexing. Slice i of `values` along one dim goes with slice rows[i] of
// `table`. The plan orders and merges the other dims, and shares the work among threads so that
// each element of the table gets its values from one thread, in the order of i. Results therefore
// have the same bits at any thread count, and need no atomics.
//
//   SlicePlan(table, dim, rows, values).write(Clear::kNo, [](const SliceBlock& block) { ... });
#pragma once

#include <cstdint>

#include "aten/cpu/array.h"
#include "c10/function_ref.h"

namespace at::cpu {

inline constexpr int64_t kCacheLine = 64;

// One loop and its strides: in bytes for the table and the values, and in elements for the rows.
struct Axis {
  int64_t size = 1;
  int64_t table = 0;
  int64_t values = 0;
  int64_t rows = 0;
};

// Three nested loops, outermost first. `pick.table` is multiplied by the row, not by the counter.
struct SliceBlock {
  char* table = nullptr;
  char* values = nullptr;
  const int64_t* rows = nullptr;
  Axis batch;
  Axis pick;
  Axis run;
  // If not null, the picks are a subset, and these are their places in the whole.
  const int64_t* positions = nullptr;
  // With Clear::kUnwritten, a flag per row. The loop overwrites a row and sets it, or adds if set.
  uint8_t* is_written = nullptr;
  // Whether the table is too large to expect its rows in the cache.
  bool is_far = false;
  // If not 0, the picks touch most of this many bytes of each batch, but in no order.
  int64_t batch_bytes_to_fetch = 0;

  int64_t position(int64_t i) const { return positions != nullptr ? positions[i] : i; }
  void advance(const Axis& axis, int64_t steps);
  void fetch_batch_after(const char* current) const {
    for (int64_t at = 0; at < batch_bytes_to_fetch; at += kCacheLine) {
      __builtin_prefetch(current + batch.table + at, /*rw=*/0, /*locality=*/2);
    }
  }
};

// How a contiguous table that starts uninitialised gets its zeros.
enum class Clear : uint8_t {
  kNo,
  kAll,        // Each part just before its values arrive, so that it is in the cache.
  kUnwritten,  // The same, or, where it saves a pass over memory, by SliceBlock::is_written.
};

class SlicePlan {
 public:
  using Loop = function_ref<void(const SliceBlock&)>;

  // `rows` is int64, in bounds, and either a vector or as large as `values`. Neither is empty.
  SlicePlan(const Array& table, int64_t dim, const Array& rows, const Array& values);

  const Axis& run() const { return whole_.run; }

  // For a loop that only reads the table.
  void read(Loop loop) const;
  void write(Clear clear, Loop loop) const;

 private:
  struct Range {
    int64_t begin;
    int64_t end;
  };

  int useful_threads(bool clears) const;
  bool shares_batches_evenly(int threads) const;
  bool is_stack_of_matrices() const;
  int64_t matrix_bytes() const { return row_count_ * whole_.pick.table; }

  void visit_batches(Range batches, int64_t most_at_once, Loop loop) const;
  int64_t first_owned_row(const SliceBlock& block, int thread, int threads, bool clears) const;
  void write_owned_rows(SliceBlock block, Range owned, Clear clear, Loop loop) const;

  SliceBlock whole_;
  // The dims outside the block, innermost first.
  SmallVector<Axis, 4> outer_;
  int64_t batch_count_ = 1;
  int64_t row_count_;
  int64_t itemsize_;
};

// Zeros consecutive bytes, on threads.
void clear_bytes(void* data, int64_t count);

}  // namespace at::cpu
