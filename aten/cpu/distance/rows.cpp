// The p-norm distances between pairs of rows, without an array of their differences.

#include <cmath>
#include <limits>

#include "aten/parallel/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/distance/rows.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/math/pow-inl.h"
#include "aten/cpu/reduce/runs-inl.h"
#include "aten/generated/distance_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {
namespace HWY_NAMESPACE {
namespace {

template <typename T>
class Pairs {
 public:
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;

  Pairs(const Array& x, const Array& y, double p)
      : x_(x.as<T>()),
        y_(y.defined() ? y.as<T>() : x_),
        is_condensed_(!y.defined()),
        run_{x.sizes.back()},
        x_rows_(x.sizes[x.dim() - 2]),
        y_rows_(y.defined() ? y.sizes[y.dim() - 2] : x_rows_),
        lines_(x.numel / run_.count),
        p_(static_cast<T>(p)) {}

  void measure(T* out) const {
    for_each_line([&](int64_t step) HWY_ATTR {
      // Condensed rows shrink, so long and short ones alternate to keep the threads even.
      const int64_t alternating = step % 2 == 0 ? step / 2 : lines_ - 1 - step / 2;
      const int64_t i = is_condensed_ ? alternating : step;
      const T* const others = others_of(i);
      for (int64_t j = is_condensed_ ? i + 1 : 0; j < y_rows_; ++j) {
        out[slot(i, j)] = distance(x_ + i * run_.count, others + j * run_.count);
      }
    });
  }

  void differentiate(T* out, const T* grad, const T* distances) const {
    for_each_line([&](int64_t i) HWY_ATTR {
      T* const sum = out + i * run_.count;
      std::fill_n(sum, run_.count, 0);
      const T* const others = others_of(i);
      for (int64_t j = 0; j < y_rows_ && p_ != 0; ++j) {
        if (is_condensed_ && i == j) continue;
        add_gradient(sum, x_ + i * run_.count, others + j * run_.count, grad[slot(i, j)],
                     distances[slot(i, j)]);
      }
    });
  }

 private:
  void for_each_line(function_ref<void(int64_t)> body) const {
    parallel_for(0, lines_, items_per_thread(y_rows_ * (run_.count + 16), internal::GRAIN_SIZE),
                 [&](int64_t begin, int64_t end) {
                   for (int64_t i = begin; i < end; ++i) body(i);
                 });
  }

  const T* others_of(int64_t line) const { return y_ + line / x_rows_ * y_rows_ * run_.count; }

  int64_t slot(int64_t i, int64_t j) const {
    if (!is_condensed_) return i * y_rows_ + j;
    const int64_t low = std::min(i, j);
    return low * (2 * x_rows_ - low - 1) / 2 + std::max(i, j) - low - 1;
  }

  static HWY_NOINLINE V power(V base, T exponent) {
    return simd::pow(D(), base, hn::Set(D(), exponent));
  }

  template <class Term>
  HWY_INLINE T sum_of(const T* a, const T* b, const Term& term) const {
    const Sums sums = run_.sum([&](auto span, V& sum, V& /*unused*/) HWY_ATTR {
      sum = hn::Add(sum, term(hn::Abs(hn::Sub(span.load(a), span.load(b)))));
    });
    return static_cast<T>(sums.first);
  }

  T distance(const T* a, const T* b) const {
    const D d;
    if (p_ == 2) return std::sqrt(sum_of(a, b, [](V z) HWY_ATTR { return hn::Mul(z, z); }));
    if (p_ == 1) return sum_of(a, b, [](V z) HWY_ATTR { return z; });
    if (p_ == 0) {
      return sum_of(a, b, [&](V z) HWY_ATTR {
        return hn::IfThenElse(hn::Gt(z, hn::Zero(d)), hn::Set(d, 1), z);
      });
    }
    if (!std::isinf(p_)) {
      return std::pow(sum_of(a, b, [&](V z) HWY_ATTR { return power(z, p_); }), 1 / p_);
    }
    V largest = hn::Zero(d);
    run_.each([&](auto span) HWY_ATTR {
      const V z = hn::Abs(hn::Sub(span.load(a), span.load(b)));
      largest = hn::IfThenElse(hn::IsNaN(z), z, simd::at_least(largest, z));
    });
    return hn::AllFalse(d, hn::IsNaN(largest)) ? hn::ReduceMax(d, largest)
                                               : std::numeric_limits<T>::quiet_NaN();
  }

  void add_gradient(T* sum, const T* a, const T* b, T grad, T length) const {
    if (length == 0) return;
    const D d;
    // `magnitude` is that of the derivative, up to `scale`. It is zero where the rows agree.
    const auto add = [&](T scale, const auto& magnitude) HWY_ATTR {
      run_.each([&](auto span) HWY_ATTR {
        const V z = hn::Sub(span.load(a), span.load(b));
        const V slope = hn::CopySignToAbs(magnitude(hn::Abs(z)), z);
        const V kept = hn::IfThenZeroElse(hn::Eq(z, hn::Zero(d)), slope);
        span.store(hn::MulAdd(kept, hn::Set(d, scale), span.load(sum)), sum);
      });
    };
    const V one = hn::Set(d, 1);
    if (p_ == 2) return add(grad / length, [](V z) HWY_ATTR { return z; });
    if (p_ == 1)
      return add(grad, [&](V z) HWY_ATTR { return hn::IfThenZeroElse(hn::IsNaN(z), one); });
    if (std::isinf(p_)) {
      return add(grad, [&](V z) HWY_ATTR {
        return hn::IfThenElseZero(hn::Eq(z, hn::Set(d, length)), one);
      });
    }
    add(grad / std::pow(length, p_ - 1), [&](V z) HWY_ATTR { return power(z, p_ - 1); });
  }

  const T* x_;
  const T* y_;
  bool is_condensed_;
  ElementRun<T> run_;
  int64_t x_rows_;
  int64_t y_rows_;
  // The rows of all matrices of x.
  int64_t lines_;
  T p_;
};

}  // namespace
}  // namespace HWY_NAMESPACE

void HWY_NAMESPACE::row_distances(const Array& out, const Array& x, const Array& y, double p) {
  if (out.dtype == kDouble) return Pairs<double>(x, y, p).measure(out.as<double>());
  Pairs<float>(x, y, p).measure(out.as<float>());
}

void HWY_NAMESPACE::row_distances_gradient(const Array& grad_x, const Array& grad,
                                           const Array& distances, const Array& x, const Array& y,
                                           double p) {
  const auto run = [&]<typename T>(T* out) {
    Pairs<T>(x, y, p).differentiate(out, grad.as<T>(), distances.as<T>());
  };
  x.dtype == kDouble ? run(grad_x.as<double>()) : run(grad_x.as<float>());
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
