// Sums that the normalisation kernels keep in double.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "aten/cpu/array.h"
#include "c10/memory_pool.h"

namespace at::cpu {

inline constexpr int64_t kNormalizationGrain = 16384;

template <typename T>
T* data_or_null(const Array& array) {
  return array.defined() ? array.as<T>() : nullptr;
}

// From the sums of x - origin and of its square.
struct Moments {
  Moments(double origin, double sum, double squares, double inverse_count)
      : offset(sum * inverse_count),
        mean(origin + offset),
        variance(std::max(squares * inverse_count - offset * offset, 0.0)) {}

  // False if the subtraction has cost more than four bits. Then measure again, from the mean.
  bool is_accurate() const { return offset * offset <= 16 * variance && !std::isinf(variance); }

  double offset;
  double mean;
  double variance;
};

// Two sums per column, for each of several parts of the rows. The parts follow from the sizes alone
// and are merged in order, so the thread count changes no bit.
class ColumnTotals {
 public:
  ColumnTotals(int64_t parts, int64_t columns)
      : parts_(parts), stride_((columns + 15) / 16 * 16), sums_(2 * parts * stride_) {}

  // How many rows make a part that is worth a thread and the totals that it leaves behind.
  static int64_t rows_per_part(int64_t rows, int64_t row_elements) {
    const int64_t parts = std::clamp<int64_t>(rows * row_elements / kNormalizationGrain, 1, 32);
    return std::max((rows + parts - 1) / parts, std::min<int64_t>((rows + 1) / 2, 16));
  }

  double* firsts(int64_t part = 0) const { return &sums_[2 * part * stride_]; }
  double* seconds(int64_t part = 0) const { return firsts(part) + stride_; }
  void clear(int64_t part) const { std::fill_n(firsts(part), 2 * stride_, 0); }

  // Adds all parts to part 0.
  void merge() const {
    double* const totals = firsts();
    for (int64_t part = 1; part < parts_; ++part) {
      const double* const sums = firsts(part);
      for (int64_t i = 0; i < 2 * stride_; ++i) totals[i] += sums[i];
    }
  }

 private:
  int64_t parts_;
  // Whole vectors fit.
  int64_t stride_;
  c10::detail::Scratch<double> sums_;
};

}  // namespace at::cpu
