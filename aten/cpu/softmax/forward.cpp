// Softmax and its logarithm. Lines are shifted by their maximum so that exp cannot overflow.

#include "aten/cpu/softmax/strips.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/softmax/forward.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/math/exp-inl.h"
#include "aten/cpu/math/log-inl.h"
#include "aten/cpu/reduce/runs-inl.h"
#include "aten/generated/softmax_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {
namespace HWY_NAMESPACE {
namespace {

constexpr int64_t kMaxBatch = 64;

template <typename T>
struct Softmax {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;

  T* out;
  const T* in;
  Lines lines;
  bool is_log;
  // Optional: a class per row, and where its log-probability goes.
  const int64_t* classes = nullptr;
  T* picked = nullptr;

  static HWY_NOINLINE void take_logs(T* logs, const T* sums, int64_t count) {
    ElementRun<T>{count}.each([&](auto span) HWY_ATTR {
      span.store(simd::log(D(), span.pad(span.load(sums), hn::Set(D(), 1))), logs);
    });
  }

  // Each step runs over a batch of rows, so that short rows overlap their long chains of latency.
  template <class Run>
  HWY_FLATTEN void do_rows(Run run, int64_t first, int64_t rows) const {
    const D d;
    const int64_t length = run.count;
    const T* const x = in + first * length;
    T* const y = out + first * length;
    const bool keeps_powers = !is_log;
    T peaks[kMaxBatch];
    T sums[kMaxBatch] = {};
    T logs[kMaxBatch];
    // A load that overlaps a recent partial store stalls, so short rows wait a vector apart.
    HWY_ALIGN T spaced[Run::kFitsOneVector ? kMaxBatch * hn::MaxLanes(D()) : 1];
    const auto keep = [&](auto span, V power, int64_t r) HWY_ATTR {
      if constexpr (Run::kFitsOneVector) return hn::Store(power, d, spaced + r * hn::Lanes(d));
      span.store(power, y + r * length);
    };
    const auto kept = [&](auto span, int64_t r) HWY_ATTR {
      if constexpr (Run::kFitsOneVector) return hn::Load(d, spaced + r * hn::Lanes(d));
      return span.load(y + r * length);
    };
    for (int64_t r = 0; r < rows; ++r) peaks[r] = run.max(x + r * length);
    for (int64_t r = 0; r < rows; ++r) {
      const V peak = hn::Set(d, peaks[r]);
      sums[r] = run.sum([&](auto span, V& sum, V& /*unused*/) HWY_ATTR {
                     const V shifted = hn::Sub(span.load(x + r * length), peak);
                     const V power = simd::exp(d, span.pad(shifted, hn::Zero(d)));
                     if (keeps_powers) keep(span, power, r);
                     sum = hn::Add(sum, power);
                   })
                    .first;
    }
    if (is_log || picked != nullptr) take_logs(logs, sums, rows);
    if (is_log) {
      for (int64_t r = 0; r < rows; ++r) {
        const V peak = hn::Set(d, peaks[r]);
        const V log_sum = hn::Set(d, logs[r]);
        run.each([&](auto span) HWY_ATTR {
          span.store(hn::Sub(hn::Sub(span.load(x + r * length), peak), log_sum), y + r * length);
        });
      }
      return;
    }
    for (int64_t r = 0; r < rows; ++r) {
      const V scale = hn::Set(d, 1 / sums[r]);
      run.each([&](auto span)
                   HWY_ATTR { span.store(hn::Mul(kept(span, r), scale), y + r * length); });
    }
    for (int64_t r = 0; picked != nullptr && r < rows; ++r) {
      const int64_t wanted = classes[first + r];
      const bool exists = wanted >= 0 && wanted < length;
      picked[first + r] = exists ? x[r * length + wanted] - peaks[r] - logs[r] : 0;
    }
  }

  HWY_FLATTEN void do_strip(int64_t offset, int64_t width) const {
    const D d;
    const ElementRun<T> run{width};
    const T* const x = in + offset;
    T* const y = out + offset;
    const int64_t stride = lines.inner;
    const bool keeps_powers = !is_log;
    T peaks[kStripWidth];
    std::copy_n(x, width, peaks);
    std::fill(peaks + width, peaks + hwy::RoundUpTo(width, hn::Lanes(d)), 0);
    for (int64_t i = 1; i < lines.length; ++i) {
      run.each([&](auto span) HWY_ATTR {
        const WholeSpan<T> whole{span.offset};
        whole.store(hn::Max(whole.load(peaks), span.load(x + i * stride)), peaks);
      });
    }
    double sums[kStripWidth];
    std::fill_n(sums, hwy::RoundUpTo(width, hn::Lanes(d)), 0);
    run.sum_down(
        lines.length, sums, nullptr, [&](auto span, int64_t i, V& sum, V& /*unused*/) HWY_ATTR {
          const V power = simd::exp(d, hn::Sub(span.load(x + i * stride), span.load(peaks)));
          if (keeps_powers) span.store(power, y + i * stride);
          sum = hn::Add(sum, power);
        });
    T terms[kStripWidth];
    for (int64_t j = 0; j < width; ++j) terms[j] = static_cast<T>(is_log ? sums[j] : 1 / sums[j]);
    if (is_log) take_logs(terms, terms, width);
    for (int64_t i = 0; i < lines.length; ++i) {
      run.each([&](auto span) HWY_ATTR {
        const V term = span.load(terms);
        span.store(keeps_powers
                       ? hn::Mul(span.load(y + i * stride), term)
                       : hn::Sub(hn::Sub(span.load(x + i * stride), span.load(peaks)), term),
                   y + i * stride);
      });
    }
  }

  void run() const {
    if (lines.inner > 1) {
      return for_each_strip(
          lines, [&](int64_t offset, int64_t width) HWY_ATTR { do_strip(offset, width); });
    }
    const int64_t batch = std::min(items_per_thread(lines.length, 2048), kMaxBatch);
    parallel_for(0, lines.outer, items_per_thread(lines.length, kSoftmaxGrain),
                 [&](int64_t begin, int64_t end) HWY_ATTR {
                   visit_run<T>(lines.length, [&](auto row) HWY_ATTR {
                     for (int64_t r = begin; r < end; r += batch) {
                       do_rows(row, r, std::min(batch, end - r));
                     }
                   });
                 });
  }
};

template <typename T>
void softmax_as(const Array& out, const Array& self, int64_t dim, bool is_log,
                const int64_t* classes, void* picked) {
  Softmax<T>{out.as<T>(), self.as<T>(), lines_along(self, dim),
             is_log,      classes,      static_cast<T*>(picked)}
      .run();
}

}  // namespace
}  // namespace HWY_NAMESPACE

void HWY_NAMESPACE::softmax_along(const Array& out, const Array& self, int64_t dim, bool is_log) {
  if (self.numel == 0) return;
  (self.dtype == kDouble ? softmax_as<double> : softmax_as<float>)(out, self, dim, is_log, nullptr,
                                                                   nullptr);
}

void HWY_NAMESPACE::softmax_and_pick(const Array& out, const Array& picked, const Array& self,
                                     const Array& classes) {
  (self.dtype == kDouble ? softmax_as<double> : softmax_as<float>)(out, self, 1, false,
                                                                   classes.as<int64_t>(),
                                                                   picked.data);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
