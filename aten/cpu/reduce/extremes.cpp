// The largest or smallest element, and where it first occurs. NaN beats every number.

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/reduce/extremes.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/math/lanes-inl.h"
#include "aten/cpu/reduce/fold-inl.h"
#include "aten/generated/reduce_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {
namespace HWY_NAMESPACE::folding {
namespace {

template <bool kIsMax>
struct Best {
  template <typename T>
  static constexpr T identity() {
    using Limits = std::numeric_limits<T>;
    if constexpr (Limits::has_infinity) {
      return kIsMax ? -Limits::infinity() : Limits::infinity();
    } else {
      return kIsMax ? Limits::min() : Limits::max();
    }
  }

  template <class V>
  static HWY_INLINE V combine(V a, V b) {
    const V better = kIsMax ? simd::at_least(a, b) : simd::at_most(a, b);
    if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
      return hn::IfThenElse(hn::IsNaN(b), b, better);
    } else {
      return better;
    }
  }

  template <class D>
  static HWY_INLINE hn::TFromD<D> across(D d, hn::Vec<D> v) {
    if constexpr (hwy::IsFloat<hn::TFromD<D>>()) {
      if (!hn::AllFalse(d, hn::IsNaN(v))) return std::numeric_limits<hn::TFromD<D>>::quiet_NaN();
    }
    return kIsMax ? hn::ReduceMax(d, v) : hn::ReduceMin(d, v);
  }

  // Ties go to `held`.
  template <class V>
  static HWY_INLINE auto beats(V next, V held) {
    if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
      return hn::AndNot(kIsMax ? hn::Le(next, held) : hn::Ge(next, held), hn::Eq(held, held));
    } else {
      return kIsMax ? hn::Gt(next, held) : hn::Lt(next, held);
    }
  }
};

template <bool kIsMax, typename T>
struct Locator {
  using Order = Best<kIsMax>;
  using Values = Folder<Value, Order, T>;
  using Total = typename Values::Total;
  using D = typename Values::D;
  using V = typename Values::V;

  static HWY_INLINE bool beats(Total next, Total held) {
    const hn::CappedTag<Total, 1> one;
    return hn::AllTrue(one, Order::beats(hn::Set(one, next), hn::Set(one, held)));
  }

  // The first of `count` elements that `best` does not beat.
  static HWY_INLINE int64_t find(const T* data, int64_t count, T best) {
    const D d;
    for (int64_t i = 0; i < count; i += static_cast<int64_t>(hn::Lanes(d))) {
      const auto is_beaten = Order::beats(hn::Set(d, best), hn::LoadN(d, data + i, count - i));
      if (const intptr_t lane = hn::FindFirstTrue(d, hn::Not(is_beaten)); lane >= 0)
        return i + lane;
    }
    return 0;
  }

  static void start(const Totals& totals, int64_t count) {
    Values::start(totals, count);
    std::fill_n(totals.positions, count, 0);
  }

  // Finds the best run of a row by value alone, and then searches only that run.
  static void fold_rows(const Slab& slab, const Totals& totals) {
    const auto run = static_cast<int64_t>(16 * hn::Lanes(D()));
    const int64_t columns = slab.columns;
    auto* const values = static_cast<Total*>(totals.values);
    const auto* row = static_cast<const T*>(slab.data);
    for (int64_t r = 0; r < slab.rows; ++r, row += slab.row_stride) {
      Total best = values[r];
      int64_t best_run = -1;
      for (int64_t c = 0; c < columns; c += run) {
        const Total next = Values::fold_run(row + c, std::min(run, columns - c), hn::Zero(D()));
        const bool is_better = beats(next, best);
        best = is_better ? next : best;
        best_run = is_better ? c : best_run;
      }
      if (best_run < 0) continue;
      const int64_t at = best_run + find(row + best_run, columns - best_run, static_cast<T>(best));
      values[r] = row[at];
      totals.positions[r] = slab.position + at;
    }
  }

  static void fold_columns(const Slab& slab, const Totals& totals) {
    const D d;
    const hn::RebindToSigned<D> di;
    const auto lanes = static_cast<int64_t>(hn::Lanes(d));
    const int64_t pass = Values::rows_per_pass(slab);
    for (int64_t r = 0; r < slab.rows; r += pass) {
      const int64_t rows = std::min(pass, slab.rows - r);
      for (int64_t c = 0; c < slab.columns; c += lanes) {
        const T* data = static_cast<const T*>(slab.data) + r * slab.row_stride + c;
        const int64_t count = slab.columns - c;
        V best = hn::LoadN(d, data, count);
        auto best_row = hn::Zero(di);
        for (int row = 1; row < rows; ++row) {
          data += slab.row_stride;
          const V next = hn::LoadN(d, data, count);
          const auto is_better = Order::beats(next, best);
          best = hn::IfThenElse(is_better, next, best);
          best_row = hn::IfThenElse(hn::RebindMask(di, is_better), hn::Set(di, row), best_row);
        }
        HWY_ALIGN int64_t found[hn::MaxLanes(D())];
        visit_widened<int64_t>(di, best_row, [&](auto wide, auto piece, size_t first) HWY_ATTR {
          hn::Store(hn::Add(piece, hn::Set(wide, slab.position + r)), wide, found + first);
        });
        visit_widened<Total>(d, best, [&](auto wide, auto piece, size_t first) HWY_ATTR {
          const hn::RebindToSigned<decltype(wide)> indices;
          Total* const value = static_cast<Total*>(totals.values) + c + first;
          const auto is_better = Order::beats(piece, hn::LoadU(wide, value));
          hn::BlendedStore(piece, is_better, wide, value);
          hn::BlendedStore(hn::Load(indices, found + first), hn::RebindMask(indices, is_better),
                           indices, totals.positions + c + first);
        });
      }
    }
  }

  static void merge(const Totals& totals, const Totals& later, int64_t count) {
    auto* const values = static_cast<Total*>(totals.values);
    const auto* const later_values = static_cast<const Total*>(later.values);
    for (int64_t i = 0; i < count; ++i) {
      if (!beats(later_values[i], values[i])) continue;
      values[i] = later_values[i];
      totals.positions[i] = later.positions[i];
    }
  }

  static constexpr Reducer kReducer = {c10::detail::scalar_type_of<T>,
                                       c10::detail::scalar_type_of<Total>,
                                       start,
                                       fold_rows,
                                       fold_columns,
                                       merge};
};

template <bool kIsMax, typename T>
const Reducer& reducer_of_type(bool locates) {
  return locates ? Locator<kIsMax, T>::kReducer : Folder<Value, Best<kIsMax>, T>::kReducer;
}

template <bool kIsMax>
const Reducer& extreme_reducer(ScalarType dtype, bool locates) {
  if (dtype == kDouble) return reducer_of_type<kIsMax, double>(locates);
  if (isFloatingType(dtype)) return reducer_of_type<kIsMax, float>(locates);
  return reducer_of_type<kIsMax, int64_t>(locates);
}

}  // namespace
}  // namespace HWY_NAMESPACE::folding

void HWY_NAMESPACE::find_extremes(const Array& self, DimMask dims, Extreme extreme,
                                  const Array& values, const Array& indices) {
  const Reducer& reducer = extreme == Extreme::kMax
                               ? folding::extreme_reducer<true>(self.dtype, indices.defined())
                               : folding::extreme_reducer<false>(self.dtype, indices.defined());
  run_reduction(reducer, {self, values, indices, folding::kAbsent}, {dims});
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
