// Makes a Reducer from a term, which maps an element, and a monoid, which combines terms. Vector
// lanes combine only a few terms each before they pass them to 64-bit totals, so that long float32
// sums stay accurate.
//
//   run_reduction(Folder<Square, Add, float>::kReducer, arrays, request);
#if defined(TAPER_ATEN_CPU_REDUCE_FOLD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPER_ATEN_CPU_REDUCE_FOLD_INL_H
#undef TAPER_ATEN_CPU_REDUCE_FOLD_INL_H
#else
#define TAPER_ATEN_CPU_REDUCE_FOLD_INL_H
#endif

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "aten/cpu/reduce/plan.h"
#include "aten/cpu/reduce/runs-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE::folding {

// The element itself.
struct Value {
  static constexpr bool kIsCentred = false;
  template <class D, class V>
  static HWY_INLINE V of(D /*d*/, V x) {
    return x;
  }
};

template <class Monoid, typename T>
HWY_INLINE T combine_numbers(T a, T b) {
  const hn::CappedTag<T, 1> one;
  return hn::GetLane(Monoid::combine(hn::Set(one, a), hn::Set(one, b)));
}

template <class Term, class Monoid, typename Input, typename Lane = Input>
struct Folder {
  using Total = std::conditional_t<std::is_floating_point_v<Lane>, double, int64_t>;
  using D = hn::ScalableTag<Lane>;
  using V = hn::Vec<D>;

  static HWY_INLINE V identity() { return hn::Set(D(), Monoid::template identity<Lane>()); }

  template <bool kIsWhole>
  static HWY_INLINE V load(const Input* data, [[maybe_unused]] int64_t count) {
    const hn::Rebind<Input, D> input;
    hn::Vec<decltype(input)> x;
    if constexpr (kIsWhole) {
      x = hn::LoadU(input, data);
    } else {
      x = hn::LoadN(input, data, count);
    }
    if constexpr (std::is_same_v<Input, Lane>) {
      return x;
    } else {
      return hn::PromoteTo(D(), x);
    }
  }

  template <bool kIsWhole>
  static HWY_INLINE V term(const Input* data, int64_t count, [[maybe_unused]] V centre) {
    if constexpr (Term::kIsCentred) {
      return Term::of(D(), hn::Sub(load<kIsWhole>(data, count), centre));
    } else {
      return Term::of(D(), load<kIsWhole>(data, count));
    }
  }

  // Combines `steps` vectors that lie `stride` elements apart.
  template <bool kIsWhole>
  static HWY_INLINE V fold_vectors(const Input* data, int64_t steps, int64_t stride, int64_t count,
                                   V centre) {
    const auto add = [&](V total, int64_t step) HWY_ATTR {
      return Monoid::combine(total, term<kIsWhole>(data + step * stride, count, centre));
    };
    V a = identity();
    if (steps >= 4) {
      V b = a;
      V c = a;
      V e = a;
      for (; steps >= 4; steps -= 4, data += 4 * stride) {
        a = add(a, 0);
        b = add(b, 1);
        c = add(c, 2);
        e = add(e, 3);
      }
      a = Monoid::combine(Monoid::combine(a, b), Monoid::combine(c, e));
    }
    for (; steps > 0; --steps, data += stride) a = add(a, 0);
    return a;
  }

  // At most one vector's worth.
  static HWY_INLINE V few_terms(const Input* data, int64_t count, V centre) {
    return hn::IfThenElse(hn::FirstN(D(), count), term<false>(data, count, centre), identity());
  }

  // Takes `head` elements apart, so that the whole vectors after them straddle no cache lines.
  static HWY_INLINE Total fold_run(const Input* data, int64_t count, V centre, int64_t head = 0) {
    const D d;
    const auto lanes = static_cast<int64_t>(hn::Lanes(d));
    const auto whole = static_cast<int64_t>(static_cast<size_t>(count - head) / hn::Lanes(d));
    V total = fold_vectors<true>(data + head, whole, lanes, lanes, centre);
    if (head > 0) total = Monoid::combine(total, few_terms(data, head, centre));
    if (const int64_t done = head + whole * lanes; done < count) {
      total = Monoid::combine(total, few_terms(data + done, count - done, centre));
    }
    return Monoid::across(d, total);
  }

  // Prefetchers follow only a few distant rows at once.
  static constexpr int64_t kDistantRows = 16;

  static int64_t rows_per_pass(const Slab& slab) {
    return slab.row_stride * sizeof(Input) <= 512 ? 64 : kDistantRows;
  }

  static void start(const Totals& totals, int64_t count) {
    std::fill_n(static_cast<Total*>(totals.values), count, Monoid::template identity<Total>());
  }

  static void fold_rows(const Slab& slab, const Totals& totals) {
    const D d;
    const auto lanes = static_cast<int64_t>(hn::Lanes(d));
    const int64_t rows = slab.rows;
    const int64_t columns = slab.columns;
    const int64_t stride = slab.row_stride;
    auto* const values = static_cast<Total*>(totals.values);
    const auto centre_of = [&]([[maybe_unused]] int64_t r) HWY_ATTR {
      if constexpr (Term::kIsCentred) return hn::Set(d, totals.centres[r]);
      return hn::Zero(d);
    };
    const auto* row = static_cast<const Input*>(slab.data);
    if (columns <= lanes) {
      for (int64_t r = 0; r < rows; ++r, row += stride) {
        const Total total = Monoid::across(d, few_terms(row, columns, centre_of(r)));
        values[r] = combine_numbers<Monoid>(values[r], total);
      }
      return;
    }
    for (int64_t r = 0; r < rows; ++r, row += stride) {
      Total total = values[r];
      int64_t head = columns >= 8 * lanes ? -(slab.offset + r * stride) & (lanes - 1) : 0;
      for (int64_t c = 0; c < columns; head = 0) {
        const int64_t count = std::min(head + 64 * lanes, columns - c);
        total = combine_numbers<Monoid>(total, fold_run(row + c, count, centre_of(r), head));
        c += count;
      }
      values[r] = total;
    }
  }

  static HWY_INLINE void add_to_totals(V strip, Total* totals) {
    visit_widened<Total>(D(), strip, [&](auto wide, auto piece, size_t first) HWY_ATTR {
      hn::StoreU(Monoid::combine(hn::LoadU(wide, totals + first), piece), wide, totals + first);
    });
  }

  // Four neighbouring vectors of columns, which use all of the cache lines that they touch.
  static HWY_INLINE void fold_wide_strip(const Input* data, int64_t rows, int64_t stride,
                                         Total* totals) {
    const auto lanes = static_cast<int64_t>(hn::Lanes(D()));
    V a = identity();
    V b = a;
    V c = a;
    V e = a;
    const auto add = [&](V total, int64_t step) HWY_ATTR {
      return Monoid::combine(total, term<true>(data + step * lanes, lanes, total));
    };
    for (; rows > 0; --rows, data += stride) {
      a = add(a, 0);
      b = add(b, 1);
      c = add(c, 2);
      e = add(e, 3);
    }
    add_to_totals(a, totals);
    add_to_totals(b, totals + lanes);
    add_to_totals(c, totals + 2 * lanes);
    add_to_totals(e, totals + 3 * lanes);
  }

  static void fold_columns(const Slab& slab, const Totals& totals) {
    const D d;
    const auto lanes = static_cast<int64_t>(hn::Lanes(d));
    const int64_t columns = slab.columns;
    const int64_t stride = slab.row_stride;
    const int64_t pass = rows_per_pass(slab);
    auto* const values = static_cast<Total*>(totals.values);
    for (int64_t r = 0; r < slab.rows; r += pass) {
      const Input* const row = static_cast<const Input*>(slab.data) + r * stride;
      const int64_t rows = std::min(pass, slab.rows - r);
      int64_t c = 0;
      if constexpr (!Term::kIsCentred) {
        for (; pass == kDistantRows && c + 4 * lanes <= columns; c += 4 * lanes) {
          fold_wide_strip(row + c, rows, stride, values + c);
        }
      }
      for (; c < columns; c += lanes) {
        V centre = hn::Zero(d);
        if constexpr (Term::kIsCentred) centre = hn::LoadU(d, totals.centres + c);
        const V strip = c + lanes <= columns
                            ? fold_vectors<true>(row + c, rows, stride, lanes, centre)
                            : fold_vectors<false>(row + c, rows, stride, columns - c, centre);
        add_to_totals(strip, values + c);
      }
    }
  }

  static void merge(const Totals& totals, const Totals& later, int64_t count) {
    const hn::ScalableTag<Total> d;
    for (int64_t i = 0; i < count; i += static_cast<int64_t>(hn::Lanes(d))) {
      Total* const total = static_cast<Total*>(totals.values) + i;
      const auto next = hn::LoadN(d, static_cast<const Total*>(later.values) + i, count - i);
      hn::StoreN(Monoid::combine(hn::LoadN(d, total, count - i), next), d, total, count - i);
    }
  }

  static constexpr Reducer kReducer = {c10::detail::scalar_type_of<Input>,
                                       c10::detail::scalar_type_of<Total>,
                                       start,
                                       fold_rows,
                                       fold_columns,
                                       merge};
};

// What an optional array is when it is absent.
inline constexpr Array kAbsent{nullptr, {}, {}, 0, ScalarType::Undefined, true};

}  // namespace at::cpu::HWY_NAMESPACE::folding
HWY_AFTER_NAMESPACE();

#endif
