// Sums, means and maxima of bags of rows, and the gradient of the rows' weights.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/embedding/reduce_bags.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include <algorithm>
#include <limits>
#include <ranges>

#include "aten/generated/embedding_simd.h"
#include "aten/parallel/parallel.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {
namespace HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The rows of a table, in the order in which a list names them.
template <typename T>
class PickedRows {
 public:
  PickedRows(const Array& table, const Array& rows)
      : table_(table.as<T>()),
        stride_(table.strides[0]),
        width_(table.sizes[1]),
        rows_(rows.as<int64_t>()),
        count_(rows.numel) {}

  int64_t width() const { return width_; }
  int64_t number(int64_t i) const { return rows_[i]; }
  const T* operator[](int64_t i) const { return table_ + rows_[i] * stride_; }

  // Tables are large and their rows are picked at random, so most would miss the cache.
  HWY_INLINE void fetch_after(int64_t i) const {
    constexpr int64_t kAhead = 12;
    constexpr int64_t kPerLine = 64 / sizeof(T);
    const T* const row = (*this)[std::min(i + kAhead, count_ - 1)];
    const int64_t length = std::min(width_, 8 * kPerLine);
    for (int64_t c = 0; c < length; c += kPerLine) __builtin_prefetch(row + c);
    __builtin_prefetch(row + length - 1);
  }

 private:
  const T* table_;
  int64_t stride_;
  int64_t width_;
  const int64_t* rows_;
  int64_t count_;
};

struct Bag {
  int64_t number;
  int64_t begin;
  int64_t end;
};

int64_t rows_per_thread(int64_t width) { return 2 * at::internal::GRAIN_SIZE / (width + 16) + 1; }

// Shares the bags by their sizes. Each also counts as one row, for its result.
template <typename Visit>
void for_each_bag(const Array& starts, int64_t width, const Visit& visit) {
  const auto* const start = starts.as<int64_t>();
  const int64_t count = starts.numel - 1;
  const auto work_before = [&](int64_t bag) { return start[bag] + bag; };
  parallel_for(0, work_before(count), rows_per_thread(width),
               [&](int64_t from, int64_t to) HWY_ATTR {
                 int64_t bag = *std::ranges::lower_bound(std::views::iota(int64_t{0}, count + 1),
                                                         from, {}, work_before);
                 for (; work_before(bag) < to; ++bag) visit(Bag{bag, start[bag], start[bag + 1]});
               });
}

// Sums `count` columns from `first` on, in kVectors registers. Only the last may be part full.
template <int kVectors, typename T>
HWY_INLINE void sum_columns(T* out, const PickedRows<T>& rows, Bag bag, const T* weights, T divisor,
                            int64_t first, int64_t count) {
  const hn::ScalableTag<T> d;
  const size_t lanes = hn::Lanes(d);
  const size_t last = (kVectors - 1) * lanes;
  auto sum0 = hn::Zero(d);
  auto sum1 = sum0;
  auto sum2 = sum0;
  auto last_sum = sum0;
  for (int64_t i = bag.begin; i < bag.end; ++i) {
    if (first == 0) rows.fetch_after(i);
    const T* const row = rows[i] + first;
    const auto weight = hn::Set(d, weights != nullptr ? weights[i] : T{1});
    if constexpr (kVectors > 1) sum0 = hn::MulAdd(weight, hn::LoadU(d, row), sum0);
    if constexpr (kVectors > 2) sum1 = hn::MulAdd(weight, hn::LoadU(d, row + lanes), sum1);
    if constexpr (kVectors > 3) sum2 = hn::MulAdd(weight, hn::LoadU(d, row + 2 * lanes), sum2);
    last_sum = hn::MulAdd(weight, hn::LoadN(d, row + last, count - last), last_sum);
  }
  const auto finish = [&](auto sum) HWY_ATTR {
    return divisor > 1 ? hn::Div(sum, hn::Set(d, divisor)) : sum;
  };
  out += first;
  if constexpr (kVectors > 1) hn::StoreU(finish(sum0), d, out);
  if constexpr (kVectors > 2) hn::StoreU(finish(sum1), d, out + lanes);
  if constexpr (kVectors > 3) hn::StoreU(finish(sum2), d, out + 2 * lanes);
  hn::StoreN(finish(last_sum), d, out + last, count - last);
}

template <typename T>
void sum_bags_as(T* out, PickedRows<T> rows, const Array& starts, const T* weights, bool is_mean) {
  const auto lanes = static_cast<int64_t>(hn::Lanes(hn::ScalableTag<T>()));
  for_each_bag(starts, rows.width(), [=](Bag bag) HWY_ATTR {
    T* const result = out + bag.number * rows.width();
    const auto divisor = static_cast<T>(is_mean ? bag.end - bag.begin : 1);
    for (int64_t first = 0; first < rows.width(); first += 4 * lanes) {
      const int64_t count = std::min(4 * lanes, rows.width() - first);
      if (count > 3 * lanes) {
        sum_columns<4>(result, rows, bag, weights, divisor, first, count);
      } else if (count > 2 * lanes) {
        sum_columns<3>(result, rows, bag, weights, divisor, first, count);
      } else if (count > lanes) {
        sum_columns<2>(result, rows, bag, weights, divisor, first, count);
      } else {
        sum_columns<1>(result, rows, bag, weights, divisor, first, count);
      }
    }
  });
}

// As in libtorch, the first of equal rows wins, and a NaN only wins from the first row.
template <typename T>
void max_bags_as(T* out, int64_t* winners, PickedRows<T> rows, const Array& starts) {
  const int64_t width = rows.width();
  for_each_bag(starts, width, [=](Bag bag) HWY_ATTR {
    using Place = hwy::MakeSigned<T>;
    const hn::ScalableTag<T> d;
    const hn::RebindToSigned<decltype(d)> places;
    const auto lanes = static_cast<int64_t>(hn::Lanes(d));
    T* const result = out + bag.number * width;
    int64_t* const winner = winners + bag.number * width;
    if (bag.begin == bag.end) {
      std::fill_n(result, width, 0);
      std::fill_n(winner, width, 0);
      return;
    }
    TORCH_CHECK(bag.end - bag.begin <= std::numeric_limits<Place>::max(),
                "embedding_bag: a bag of ", bag.end - bag.begin, " rows is too large for max mode");
    for (int64_t first = 0; first < width; first += lanes) {
      const int64_t count = std::min(lanes, width - first);
      auto best = hn::LoadN(d, rows[bag.begin] + first, count);
      auto best_place = hn::Zero(places);
      for (int64_t i = bag.begin; i < bag.end; ++i) {
        if (first == 0) rows.fetch_after(i);
        const auto value = hn::LoadN(d, rows[i] + first, count);
        const auto wins = hn::Gt(value, best);
        best = hn::IfThenElse(wins, value, best);
        best_place = hn::IfThenElse(hn::RebindMask(places, wins),
                                    hn::Set(places, static_cast<Place>(i - bag.begin)), best_place);
      }
      hn::StoreN(best, d, result + first, count);
      Place found[hn::MaxLanes(places)];
      hn::StoreU(best_place, places, found);
      for (int64_t c = 0; c < count; ++c) winner[first + c] = rows.number(bag.begin + found[c]);
    }
  });
}

template <typename T>
void dot_with_bags_as(T* out, PickedRows<T> rows, const Array& starts, const T* bag_vectors) {
  const int64_t width = rows.width();
  for_each_bag(starts, width, [=](Bag bag) HWY_ATTR {
    const hn::ScalableTag<T> d;
    const auto lanes = static_cast<int64_t>(hn::Lanes(d));
    const T* const vector = bag_vectors + bag.number * width;
    for (int64_t i = bag.begin; i < bag.end; ++i) {
      rows.fetch_after(i);
      auto sum = hn::Zero(d);
      for (int64_t c = 0; c < width; c += lanes) {
        sum = hn::MulAdd(hn::LoadN(d, rows[i] + c, width - c), hn::LoadN(d, vector + c, width - c),
                         sum);
      }
      out[i] = hn::ReduceSum(d, sum);
    }
  });
}

template <typename Visit>
void visit_real_type(ScalarType dtype, const Visit& visit) {
  if (dtype == kDouble) return visit.template operator()<double>();
  visit.template operator()<float>();
}

}  // namespace
}  // namespace HWY_NAMESPACE

void HWY_NAMESPACE::sum_bags(const Array& out, const Array& table, const Array& rows,
                             const Array& starts, const Array& weights, bool is_mean) {
  visit_real_type(out.dtype, [&]<typename T>() HWY_ATTR {
    sum_bags_as<T>(out.as<T>(), {table, rows}, starts, weights.as<T>(), is_mean);
  });
}

void HWY_NAMESPACE::max_bags(const Array& out, const Array& winners, const Array& table,
                             const Array& rows, const Array& starts) {
  visit_real_type(out.dtype, [&]<typename T>() HWY_ATTR {
    max_bags_as<T>(out.as<T>(), winners.as<int64_t>(), {table, rows}, starts);
  });
}

void HWY_NAMESPACE::dot_with_bags(const Array& out, const Array& table, const Array& rows,
                                  const Array& starts, const Array& bag_vectors) {
  visit_real_type(out.dtype, [&]<typename T>() HWY_ATTR {
    dot_with_bags_as<T>(out.as<T>(), {table, rows}, starts, bag_vectors.as<T>());
  });
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
