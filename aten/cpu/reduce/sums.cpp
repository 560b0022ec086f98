// Sums of several kinds of term, and products.

#include "c10/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/reduce/sums.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/reduce/fold-inl.h"
#include "aten/generated/reduce_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {
namespace HWY_NAMESPACE::folding {
namespace {

struct Add {
  template <typename T>
  static constexpr T identity() {
    return 0;
  }
  template <class V>
  static HWY_INLINE V combine(V a, V b) {
    return hn::Add(a, b);
  }
  template <class D>
  static HWY_INLINE hn::TFromD<D> across(D d, hn::Vec<D> v) {
    return hn::ReduceSum(d, v);
  }
};

struct Multiply {
  template <typename T>
  static constexpr T identity() {
    return 1;
  }
  template <class V>
  static HWY_INLINE V combine(V a, V b) {
    return hn::Mul(a, b);
  }
  template <class D>
  static HWY_INLINE hn::TFromD<D> across(D d, hn::Vec<D> v) {
    HWY_ALIGN hn::TFromD<D> lanes[hn::MaxLanes(D())];
    hn::Store(v, d, lanes);
    for (size_t i = 1; i < hn::Lanes(d); ++i)
      lanes[0] = combine_numbers<Multiply>(lanes[0], lanes[i]);
    return lanes[0];
  }
};

struct Magnitude : Value {
  template <class D, class V>
  static HWY_INLINE V of(D /*d*/, V x) {
    return hn::Abs(x);
  }
};

struct Square : Value {
  template <class D, class V>
  static HWY_INLINE V of(D /*d*/, V x) {
    return hn::Mul(x, x);
  }
};

struct IsNonzero : Value {
  template <class D, class V>
  static HWY_INLINE V of(D d, V x) {
    return hn::IfThenZeroElse(hn::Eq(x, hn::Zero(d)), hn::Set(d, 1));
  }
};

template <class Term>
struct Centred : Term {
  static constexpr bool kIsCentred = true;
};

template <class Term, class Monoid = Add>
const Reducer& of_floats(ScalarType dtype) {
  return dtype == kDouble ? Folder<Term, Monoid, double>::kReducer
                          : Folder<Term, Monoid, float>::kReducer;
}

template <class Term, class Monoid = Add>
const Reducer& of_numbers(ScalarType dtype) {
  return isFloatingType(dtype) ? of_floats<Term, Monoid>(dtype)
                               : Folder<Term, Monoid, int64_t>::kReducer;
}

// Deviations are small differences of large numbers, so even float32 ones are taken in double.
template <class Term>
const Reducer& of_deviations(ScalarType dtype) {
  return dtype == kDouble ? Folder<Centred<Term>, Add, double>::kReducer
                          : Folder<Centred<Term>, Add, float, double>::kReducer;
}

const Reducer& reducer_for(Fold fold, ScalarType input, ScalarType output) {
  const Reducer& count_bytes = Folder<IsNonzero, Add, uint8_t, int32_t>::kReducer;
  switch (fold) {
    case Fold::kSum:
      return input == kBool && !isFloatingType(output) ? count_bytes : of_numbers<Value>(output);
    case Fold::kProduct:
      return of_numbers<Value, Multiply>(output);
    case Fold::kCountNonzero:
      return input == kBool || input == kByte ? count_bytes : of_numbers<IsNonzero>(input);
    case Fold::kSumMagnitudes:
      return of_floats<Magnitude>(output);
    case Fold::kSumSquares:
      return of_floats<Square>(output);
    case Fold::kSumDeviations:
      return of_deviations<Value>(input);
    case Fold::kSumSquaredDeviations:
      return of_deviations<Square>(input);
  }
  AT_ERROR("fold_dims: unknown fold ", static_cast<int>(fold));
}

}  // namespace
}  // namespace HWY_NAMESPACE::folding

void HWY_NAMESPACE::fold_dims(const Array& out, const Array& self, const FoldRequest& request,
                              const Array& centres) {
  run_reduction(folding::reducer_for(request.fold, self.dtype, out.dtype),
                {self, out, folding::kAbsent, centres}, request);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
