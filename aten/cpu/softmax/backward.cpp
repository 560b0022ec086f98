// The gradients of softmax, y (g - sum(g y)), and of its logarithm, g - exp(y) sum(g).

#include "aten/cpu/softmax/strips.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/softmax/backward.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/math/exp-inl.h"
#include "aten/cpu/reduce/runs-inl.h"
#include "aten/generated/softmax_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {
namespace HWY_NAMESPACE {
namespace {

template <typename T, bool kIsLog>
struct SoftmaxGradient {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;

  T* out;
  const T* grad;
  const T* result;
  Lines lines;

  template <class Span>
  HWY_INLINE void add_term(Span span, int64_t offset, V& sum) const {
    const V g = span.load(grad + offset);
    sum = kIsLog ? hn::Add(sum, g) : hn::MulAdd(g, span.load(result + offset), sum);
  }

  template <class Span>
  HWY_INLINE void write(Span span, int64_t offset, V sum) const {
    const V g = span.load(grad + offset);
    const V y = span.load(result + offset);
    span.store(kIsLog ? hn::NegMulAdd(simd::exp(D(), y), sum, g) : hn::Mul(y, hn::Sub(g, sum)),
               out + offset);
  }

  // By value, so that stores cannot be taken to change the members.
  static HWY_FLATTEN void do_rows(SoftmaxGradient self, int64_t begin, int64_t end) {
    visit_run<T>(self.lines.length, [&](auto run) HWY_ATTR {
      for (int64_t offset = begin * run.count; offset < end * run.count; offset += run.count) {
        const Sums sums = run.sum([&](auto span, V& sum, V& /*unused*/)
                                      HWY_ATTR { self.add_term(span, offset, sum); });
        const V sum = hn::Set(D(), static_cast<T>(sums.first));
        run.each([&](auto span) HWY_ATTR { self.write(span, offset, sum); });
      }
    });
  }

  static HWY_FLATTEN void do_strip(SoftmaxGradient self, int64_t offset, int64_t width) {
    const ElementRun<T> run{width};
    const int64_t stride = self.lines.inner;
    double sums[kStripWidth];
    std::fill_n(sums, hwy::RoundUpTo(width, hn::Lanes(D())), 0);
    run.sum_down(self.lines.length, sums, nullptr,
                 [&](auto span, int64_t i, V& sum, V& /*unused*/)
                     HWY_ATTR { self.add_term(span, offset + i * stride, sum); });
    T rounded[kStripWidth];
    std::copy_n(sums, width, rounded);
    for (int64_t i = 0; i < self.lines.length; ++i) {
      run.each([&](auto span)
                   HWY_ATTR { self.write(span, offset + i * stride, span.load(rounded)); });
    }
  }

  static void run(const Array& out, const Array& grad, const Array& result, Lines lines) {
    const SoftmaxGradient self{out.as<T>(), grad.as<T>(), result.as<T>(), lines};
    if (lines.inner > 1) {
      return for_each_strip(
          lines, [&](int64_t offset, int64_t width) HWY_ATTR { do_strip(self, offset, width); });
    }
    parallel_for(0, lines.outer, items_per_thread(lines.length, 2 * kSoftmaxGrain),
                 [&](int64_t begin, int64_t end) HWY_ATTR { do_rows(self, begin, end); });
  }
};

template <typename T>
auto gradient_as(bool is_log) {
  return is_log ? SoftmaxGradient<T, true>::run : SoftmaxGradient<T, false>::run;
}

}  // namespace
}  // namespace HWY_NAMESPACE

void HWY_NAMESPACE::softmax_gradient(const Array& out, const Array& grad, const Array& result,
                                     int64_t dim, bool is_log) {
  if (out.numel == 0) return;
  const auto run = out.dtype == kDouble ? gradient_as<double>(is_log) : gradient_as<float>(is_log);
  run(out, grad, result, lines_along(out, dim));
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
