// The loops over a SliceBlock that the indexing kernels share. They take the block by value, so
// that the compiler knows that no store changes it.
#pragma once

#include <algorithm>
#include <cstdint>

#include "aten/cpu/index/slice_plan.h"
#include "c10/macros.h"

namespace at::cpu {

// Whether each pick is one stretch of memory on both sides.
inline bool has_dense_runs(const Axis& run, int64_t itemsize) {
  return run.rows == 0 && run.table == itemsize && run.values == itemsize;
}

// Asks for slices some picks before their turn, since no hardware can guess where they lie.
class Lookahead {
 public:
  explicit Lookahead(int64_t slice_bytes)
      : bytes_(std::min(slice_bytes, kMostBytes)),
        picks_(std::clamp<int64_t>(kBytesInFlight / (bytes_ + kCacheLine), 2, 16)) {}

  int64_t picks() const { return picks_; }

  C10_ALWAYS_INLINE void fetch(const char* slice) const {
    for (int64_t at = 0; at < bytes_; at += kCacheLine) __builtin_prefetch(slice + at);
    __builtin_prefetch(slice + bytes_ - 1);
  }

 private:
  // The hardware follows a longer slice by itself.
  static constexpr int64_t kMostBytes = 512;
  static constexpr int64_t kBytesInFlight = 2048;

  int64_t bytes_;
  int64_t picks_;
};

// Calls visit(table element, value) for each pick. For blocks whose runs are one element.
template <typename T, typename Visit>
C10_ALWAYS_INLINE void for_each_pick(SliceBlock block, Visit visit) {
  const Axis pick = block.pick;
  const auto at = [](char* base, int64_t offset) -> T& {
    return *reinterpret_cast<T*>(base + offset);
  };
  const bool is_dense = pick.table == sizeof(T) && pick.values == sizeof(T) && pick.rows == 1;
  for (int64_t b = 0; b < block.batch.size; ++b) {
    char* const table = block.table + b * block.batch.table;
    char* const values = block.values + b * block.batch.values;
    const int64_t* const rows = block.rows + b * block.batch.rows;
    block.fetch_batch_after(table);
    if (block.positions != nullptr) {
      for (int64_t i = 0; i < pick.size; ++i) {
        visit(at(table, rows[i] * pick.table), at(values, block.positions[i] * pick.values));
      }
    } else if (is_dense) {
#pragma GCC unroll 4
      for (int64_t i = 0; i < pick.size; ++i) {
        visit(at(table, rows[i] * sizeof(T)), at(values, i * sizeof(T)));
      }
    } else {
      for (int64_t i = 0; i < pick.size; ++i) {
        visit(at(table, rows[i * pick.rows] * pick.table), at(values, i * pick.values));
      }
    }
  }
}

// Calls visit(table slice, values slice) for each pick of a longer run, all of whose elements lie
// in the same row.
template <typename Visit>
C10_ALWAYS_INLINE void for_each_run(SliceBlock block, Visit visit) {
  const Axis pick = block.pick;
  const Lookahead ahead(block.run.size * block.run.table);
  const int64_t fetching_picks = block.is_far ? pick.size - ahead.picks() : 0;
  for (int64_t b = 0; b < block.batch.size; ++b) {
    char* const table = block.table + b * block.batch.table;
    char* const values = block.values + b * block.batch.values;
    const int64_t* const rows = block.rows + b * block.batch.rows;
    for (int64_t i = 0; i < pick.size; ++i) {
      if (i < fetching_picks) {
        ahead.fetch(table + rows[(i + ahead.picks()) * pick.rows] * pick.table);
      }
      visit(table + rows[i * pick.rows] * pick.table, values + block.position(i) * pick.values);
    }
  }
}

// Calls visit(table element, value) for each element of any block.
template <typename T, typename Visit>
C10_ALWAYS_INLINE void for_each_element(SliceBlock block, Visit visit) {
  const Axis pick = block.pick;
  const Axis run = block.run;
  for (int64_t b = 0; b < block.batch.size; ++b) {
    char* const table = block.table + b * block.batch.table;
    for (int64_t i = 0; i < pick.size; ++i) {
      char* const values = block.values + b * block.batch.values + block.position(i) * pick.values;
      const int64_t* const rows = block.rows + b * block.batch.rows + i * pick.rows;
      for (int64_t c = 0; c < run.size; ++c) {
        visit(*reinterpret_cast<T*>(table + rows[c * run.rows] * pick.table + c * run.table),
              *reinterpret_cast<T*>(values + c * run.values));
      }
    }
  }
}

}  // namespace at::cpu
