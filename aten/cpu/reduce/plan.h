// The iteration plan of all reductions. It orders and merges the dims, cuts the outputs into
// blocks, and hands a Reducer two-dimensional slabs whose rows are consecutive elements of the type
// that it reads. When there are few blocks, it also cuts the reduced range into parts, which it
// merges in order. All cuts follow from the geometry alone, so the thread count changes no bit.
#pragma once

#include <cstdint>

#include "aten/cpu/array.h"
#include "aten/cpu/reduce/request.h"

namespace at::cpu {

// The arrays of Totals are initialised up to a multiple of this count, so that whole vectors fit.
inline constexpr int64_t kTotalsPadding = 64;

struct Slab {
  const void* data;
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  // Of its first element along the reduced dims.
  int64_t position;
  // Of its first element in the array. Arrays usually start on a cache line, so this tells where
  // lines begin without letting an address change the order of a sum.
  int64_t offset;
};

// The running results of a block of outputs.
struct Totals {
  // Doubles or int64_t.
  void* values;
  int64_t* positions;
  const double* centres;
};

struct Reducer {
  ScalarType input;
  ScalarType total;
  void (*start)(const Totals& totals, int64_t count);
  // Row i goes into total i.
  void (*fold_rows)(const Slab& slab, const Totals& totals);
  // Column i goes into total i.
  void (*fold_columns)(const Slab& slab, const Totals& totals);
  // `later` comes from elements after those of `totals`.
  void (*merge)(const Totals& totals, const Totals& later, int64_t count);
};

// All but the input are contiguous, have one element per output, and may be undefined.
struct ReductionArrays {
  const Array& input;
  const Array& values;
  // Int64. The reduced dims must merge into one.
  const Array& positions;
  // Float64.
  const Array& centres;
};

void run_reduction(const Reducer& reducer, const ReductionArrays& arrays,
                   const FoldRequest& request);

}  // namespace at::cpu
