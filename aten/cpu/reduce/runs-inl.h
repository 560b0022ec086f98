// Vector loops for fused kernels that both reduce and map, such as softmax and the norms. A loop
// body gets a span, which loads and stores one vector at the loop's place, whole or partial.
//
//   const Sums sums = run.sum([&](auto span, V& a, V&) HWY_ATTR { a = hn::Add(a, span.load(x)); });
//   run.each([&](auto span) HWY_ATTR { span.store(hn::Mul(span.load(x), scale), y); });
#if defined(TAPER_ATEN_CPU_REDUCE_RUNS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPER_ATEN_CPU_REDUCE_RUNS_INL_H
#undef TAPER_ATEN_CPU_REDUCE_RUNS_INL_H
#else
#define TAPER_ATEN_CPU_REDUCE_RUNS_INL_H
#endif

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Calls visit(tag, vector, first lane) for the pieces of `v` as vectors of Total.
template <typename Total, class D, class Visitor>
HWY_INLINE void visit_widened(D d, hn::Vec<D> v, const Visitor& visit) {
  if constexpr (std::is_same_v<hn::TFromD<D>, Total>) {
    visit(d, v, 0);
  } else {
    const hn::Repartition<Total, D> wide;
    visit(wide, hn::PromoteLowerTo(wide, v), 0);
    visit(wide, hn::PromoteUpperTo(wide, v), hn::Lanes(wide));
  }
}

template <typename T>
struct WholeSpan {
  using D = hn::ScalableTag<T>;
  int64_t offset;

  HWY_INLINE hn::Vec<D> load(const T* data) const { return hn::LoadU(D(), data + offset); }
  HWY_INLINE void store(hn::Vec<D> v, T* data) const { hn::StoreU(v, D(), data + offset); }
  HWY_INLINE hn::Vec<D> pad(hn::Vec<D> v, hn::Vec<D> /*filler*/) const { return v; }
};

// Loads zeros in the lanes past its end.
template <typename T>
struct PartialSpan {
  using D = hn::ScalableTag<T>;
  int64_t offset;
  int64_t count;

  HWY_INLINE hn::Vec<D> load(const T* data) const { return hn::LoadN(D(), data + offset, count); }
  HWY_INLINE void store(hn::Vec<D> v, T* data) const { hn::StoreN(v, D(), data + offset, count); }
  HWY_INLINE hn::Vec<D> pad(hn::Vec<D> v, hn::Vec<D> filler) const {
    return hn::IfThenElse(hn::FirstN(D(), count), v, filler);
  }
};

struct Sums {
  double first = 0;
  double second = 0;
};

// Consecutive elements, at least one. A short run fits in one vector, and needs no loop.
template <typename T, bool kIsShort = false>
struct ElementRun {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr bool kFitsOneVector = kIsShort;

  int64_t count;

  static HWY_INLINE int64_t lanes() { return static_cast<int64_t>(hn::Lanes(D())); }

  template <class Body>
  HWY_INLINE void each(const Body& body) const {
    int64_t i = 0;
    if constexpr (!kIsShort) {
      for (; i + lanes() <= count; i += lanes()) body(WholeSpan<T>{i});
    }
    if (kIsShort || i < count) body(PartialSpan<T>{i, count - i});
  }

  // Unspecified if an element is NaN.
  HWY_INLINE T max(const T* data) const {
    const D d;
    if (kIsShort || count < lanes()) {
      return hn::ReduceMax(d, hn::LoadNOr(hn::Set(d, data[0]), d, data, count));
    }
    // The first and last vectors may overlap the others, which does no harm.
    V a = hn::LoadU(d, data);
    V b = hn::LoadU(d, data + count - lanes());
    for (int64_t i = lanes(); i + lanes() < count; i += 2 * lanes()) {
      a = hn::Max(a, hn::LoadU(d, data + i));
      b = hn::Max(b, hn::LoadU(d, data + std::min(i + lanes(), count - lanes())));
    }
    return hn::ReduceMax(d, hn::Max(a, b));
  }

  // add(span, first, second) adds to two sums. They move to doubles often enough to stay accurate.
  template <class Add>
  HWY_INLINE Sums sum(const Add& add) const {
    const D d;
    const V zero = hn::Zero(d);
    const auto add_partial = [&](PartialSpan<T> span, V& first, V& second) HWY_ATTR {
      V a = zero;
      V b = zero;
      add(span, a, b);
      first = hn::Add(first, span.pad(a, zero));
      second = hn::Add(second, span.pad(b, zero));
    };
    if constexpr (kIsShort) {
      V first = zero;
      V second = zero;
      add_partial({0, count}, first, second);
      return {hn::ReduceSum(d, first), hn::ReduceSum(d, second)};
    }
    Sums sums;
    for (int64_t i = 0; i < count;) {
      const int64_t stop = std::min(i + 64 * lanes(), count);
      V first = zero;
      V second = zero;
      V odd_first = zero;
      V odd_second = zero;
      for (; i + 2 * lanes() <= stop; i += 2 * lanes()) {
        add(WholeSpan<T>{i}, first, second);
        add(WholeSpan<T>{i + lanes()}, odd_first, odd_second);
      }
      for (; i < stop; i += lanes()) add_partial({i, std::min(stop - i, lanes())}, first, second);
      sums.first += hn::ReduceSum(d, hn::Add(first, odd_first));
      sums.second += hn::ReduceSum(d, hn::Add(second, odd_second));
    }
    return sums;
  }

  // Takes this run as the columns of `rows` rows: add(span, row, first, second) adds to two sums
  // per column, and these are added to `firsts` and `seconds`, which have room for whole vectors.
  // `seconds` may be null.
  template <class Add>
  HWY_INLINE void sum_down(int64_t rows, double* firsts, double* seconds, const Add& add) const {
    const D d;
    constexpr int64_t kRowsPerPass = 16;
    for (int64_t top = 0; top < rows; top += kRowsPerPass) {
      const int64_t bottom = std::min(top + kRowsPerPass, rows);
      each([&](auto span) HWY_ATTR {
        V first = hn::Zero(d);
        V second = first;
        for (int64_t row = top; row < bottom; ++row) add(span, row, first, second);
        add_widened(first, firsts + span.offset);
        if (seconds != nullptr) add_widened(second, seconds + span.offset);
      });
    }
  }

 private:
  static HWY_INLINE void add_widened(V v, double* totals) {
    visit_widened<double>(D(), v, [&](auto wide, auto piece, size_t first) HWY_ATTR {
      hn::StoreU(hn::Add(hn::LoadU(wide, totals + first), piece), wide, totals + first);
    });
  }
};

// Calls `visit` with the cheapest kind of run that holds `count` elements.
template <typename T, class Visitor>
HWY_INLINE void visit_run(int64_t count, const Visitor& visit) {
  if (count <= ElementRun<T>::lanes()) return visit(ElementRun<T, true>{count});
  visit(ElementRun<T>{count});
}

// The grain of a parallel_for whose items have `cost` elements each.
inline int64_t items_per_thread(int64_t cost, int64_t elements_per_thread) {
  return std::max<int64_t>(elements_per_thread / std::max<int64_t>(cost, 1), 1);
}

}  // namespace at::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
