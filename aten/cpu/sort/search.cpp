// Looking values up in sorted sequences, ordering whole rows, and counting into bins.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "aten/generated/sort_kernels.h"
#include "aten/parallel/parallel.h"

namespace at::cpu {
namespace {

constexpr int64_t kSearchesPerThread = 2048;

template <typename Visitor>
void visit_widened(ScalarType dtype, const Visitor& visit) {
  if (dtype == kFloat) return visit.template operator()<float>();
  if (dtype == kDouble) return visit.template operator()<double>();
  visit.template operator()<int64_t>();
}

// The first place whose element stops the search. NaN stops nothing, so a sequence that holds one
// is not partitioned: the answer depends on where the probes fall, and these are libtorch's.
template <typename T, typename Stops>
int64_t bisect(const T* sequence, int64_t length, Stops stops) {
  int64_t begin = 0;
  while (length > 0) {
    const int64_t half = length / 2;
    // All ones to go on to the upper half. A branch here could not be predicted.
    const int64_t upper = static_cast<int64_t>(stops(sequence[begin + half])) - 1;
    begin += (half + 1) & upper;
    length = (length + upper) / 2;
  }
  return begin;
}

template <typename T>
bool precedes_with_nan_last(T a, T b) {
  return a < b || (std::isnan(b) && !std::isnan(a));
}

}  // namespace

void search_sorted(const Array& out, const Array& sequences, const Array& values, bool right) {
  const int64_t length = sequences.sizes.back();
  const int64_t per_sequence = sequences.dim() == 1 ? values.numel : values.sizes.back();
  visit_widened(values.dtype, [&]<typename T>() {
    parallel_for(0, values.numel, kSearchesPerThread, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const T* const sequence = sequences.as<T>() + i / per_sequence * length;
        const T value = values.as<T>()[i];
        out.as<int64_t>()[i] = right ? bisect(sequence, length, [=](T x) { return x > value; })
                                     : bisect(sequence, length, [=](T x) { return x >= value; });
      }
    });
  });
}

void find_members(const Array& out, const Array& sorted, const Array& values, bool invert) {
  visit_widened(values.dtype, [&]<typename T>() {
    const T* const members = sorted.as<T>();
    const int64_t count = bisect(members, sorted.numel, [](T x) { return std::isnan(x); });
    parallel_for(0, values.numel, kSearchesPerThread, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const T value = values.as<T>()[i];
        const int64_t place = bisect(members, count, [=](T x) { return x >= value; });
        out.as<bool>()[i] = (place < count && members[place] == value) != invert;
      }
    });
  });
}

void order_rows(const Array& order, const Array& matrix) {
  const int64_t columns = matrix.sizes[1];
  auto* const rows = order.as<int64_t>();
  std::iota(rows, rows + order.numel, int64_t{0});
  visit_widened(matrix.dtype, [&]<typename T>() {
    std::stable_sort(rows, rows + order.numel, [&](int64_t a, int64_t b) {
      const T* const row_a = matrix.as<T>() + a * columns;
      const T* const row_b = matrix.as<T>() + b * columns;
      return std::lexicographical_compare(row_a, row_a + columns, row_b, row_b + columns,
                                          precedes_with_nan_last<T>);
    });
  });
}

void add_to_bins(const Array& bins, const Array& indices, const Array& weights) {
  visit_widened(bins.dtype, [&]<typename T>() {
    for (int64_t i = 0; i < indices.numel; ++i) {
      bins.as<T>()[indices.as<int64_t>()[i]] += weights.defined() ? weights.as<T>()[i] : T{1};
    }
  });
}

}  // namespace at::cpu
