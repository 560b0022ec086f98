// Samples of weighted categories, with replacement.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "aten/cpu/random/distributions.h"
#include "aten/generated/random_kernels.h"
#include "c10/error.h"
#include "c10/memory_pool.h"

namespace at::cpu {
namespace {

template <typename T>
void check_weights(const Array& weights) {
  const int64_t categories = weights.sizes[1];
  for (int64_t row = 0; row < weights.sizes[0]; ++row) {
    const T* const begin = weights.as<T>() + row * categories;
    const T* const end = begin + categories;
    const T* const bad = std::find_if(begin, end, [](T w) { return w < 0 || !std::isfinite(w); });
    TORCH_CHECK(bad == end, "multinomial: probabilities must be finite and not negative, but row ",
                row, " has ", *bad, " at index ", bad - begin);
    TORCH_CHECK(std::any_of(begin, end, [](T w) { return w > 0; }),
                "multinomial: invalid multinomial distribution (sum of probabilities <= 0) in row ",
                row);
  }
}

template <typename T>
void draw_rows(const Array& out, Mt19937& engine, const Array& weights) {
  const int64_t categories = weights.sizes[1];
  const c10::detail::Scratch<T> cumulative(categories);
  T* const begin = cumulative.data();
  T* const last = begin + categories - 1;
  auto* sample = out.as<int64_t>();
  for (int64_t row = 0; row < weights.sizes[0]; ++row) {
    const T* const source = weights.as<T>() + row * categories;
    std::partial_sum(source, source + categories, begin);
    const T total = *last;
    std::for_each(begin, last, [total](T& sum) { sum /= total; });
    // The last category takes whatever the others leave.
    sample = std::generate_n(sample, out.sizes[1], [&] {
      return std::lower_bound(begin, last, draw_unit_double(engine)) - begin;
    });
  }
}

}  // namespace

void check_category_weights(const Array& weights) {
  if (weights.dtype == kDouble) return check_weights<double>(weights);
  check_weights<float>(weights);
}

void draw_categories(const Array& out, RandomStream& stream, const Array& weights) {
  if (out.numel == 0) return;
  if (weights.dtype == kDouble) return draw_rows<double>(out, stream.engine, weights);
  draw_rows<float>(out, stream.engine, weights);
}

}  // namespace at::cpu
