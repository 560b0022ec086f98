// Convolutions with one channel in each group. A vector holds neighbouring channels of one pixel.

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "aten/cpu/convolution/tasks.h"
#include "aten/cpu/convolution/window.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/convolution/depthwise.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/generated/convolution_simd.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {
namespace HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using convolution::Axis;
using convolution::Range;
using convolution::Window;

// Without the reuse of a matrix product, a multiplication costs this many of those.
constexpr double kCostPerTerm = 4;

// The terms of each output along one axis. Their taps and sources are evenly spaced.
struct Terms {
  struct Run {
    int64_t count = 0;
    int64_t tap = 0;
    int64_t source = 0;
  };

  Terms(const Axis& axis, bool transposed)
      : sources(transposed ? axis.positions : axis.pixels),
        taps(axis.taps),
        tap_step(transposed ? axis.stride / std::gcd(axis.stride, axis.dilation) : 1),
        source_step(transposed ? -axis.dilation / std::gcd(axis.stride, axis.dilation)
                               : axis.dilation),
        runs(transposed ? axis.pixels : axis.positions) {
    for (int64_t tap = 0; tap < axis.taps; ++tap) {
      for (int64_t position = 0; position < axis.positions; ++position) {
        const int64_t pixel = axis.pixel(position, tap);
        if (!axis.holds(pixel)) continue;
        Run& run = runs[transposed ? pixel : position];
        if (run.count++ == 0) run = {1, tap, transposed ? position : pixel};
      }
    }
    // A step this long is never taken, and might overflow once it is scaled.
    tap_step = std::min(tap_step, taps);
    source_step = std::clamp(source_step, -sources, sources);
  }

  int64_t sources;
  int64_t taps;
  int64_t tap_step;
  int64_t source_step;
  std::vector<Run> runs;
};

// Where a row of the source and the row of taps that multiplies it start.
struct RowPair {
  int64_t source;
  int64_t tap;
};

// out[c] = start[c] + the sum of a[c] * b[c] over the pairs that for_each_pair(add) gives to
// add(offset in a, offset in b). A null `start` counts as zeros.
template <typename T, typename ForEachPair>
HWY_INLINE void sum_products(T* out, const T* start, const T* a, const T* b, int64_t channels,
                             const ForEachPair& for_each_pair) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const auto initial = [&](int64_t c) HWY_ATTR {
    return start == nullptr ? hn::Zero(d) : hn::LoadU(d, start + c);
  };
  const auto add = [&](auto& sum, int64_t i, int64_t j) HWY_ATTR {
    sum = hn::MulAdd(hn::LoadU(d, a + i), hn::LoadU(d, b + j), sum);
  };
  int64_t c = 0;
  for (; c + (4 * lanes) <= channels; c += 4 * lanes) {
    auto sum0 = initial(c);
    auto sum1 = initial(c + lanes);
    auto sum2 = initial(c + (2 * lanes));
    auto sum3 = initial(c + (3 * lanes));
    for_each_pair([&](int64_t i, int64_t j) HWY_ATTR {
      add(sum0, i + c, j + c);
      add(sum1, i + c + lanes, j + c + lanes);
      add(sum2, i + c + (2 * lanes), j + c + (2 * lanes));
      add(sum3, i + c + (3 * lanes), j + c + (3 * lanes));
    });
    hn::StoreU(sum0, d, out + c);
    hn::StoreU(sum1, d, out + c + lanes);
    hn::StoreU(sum2, d, out + c + (2 * lanes));
    hn::StoreU(sum3, d, out + c + (3 * lanes));
  }
  for (; c + lanes <= channels; c += lanes) {
    auto sum = initial(c);
    for_each_pair([&](int64_t i, int64_t j) HWY_ATTR { add(sum, i + c, j + c); });
    hn::StoreU(sum, d, out + c);
  }
  if (c == channels) return;
  const auto left = static_cast<size_t>(channels - c);
  auto sum = start == nullptr ? hn::Zero(d) : hn::LoadN(d, start + c, left);
  for_each_pair([&](int64_t i, int64_t j) HWY_ATTR {
    sum = hn::MulAdd(hn::LoadN(d, a + i + c, left), hn::LoadN(d, b + j + c, left), sum);
  });
  hn::StoreN(sum, d, out + c, left);
}

// Each output gathers its own terms, in either direction, so threads share nothing.
template <typename T>
void gather(const Array& out, const Array& source, const Array& weight, const Array& bias,
            const Window& window, bool transposed) {
  const Terms depth(window.axes[0], transposed);
  const Terms height(window.axes[1], transposed);
  const Terms width(window.axes[2], transposed);
  const int64_t channels = out.sizes[1];
  const int64_t row_length = std::ssize(width.runs);
  const int64_t source_step = width.source_step * channels;
  const int64_t tap_step = width.tap_step * channels;
  const T* start = bias.defined() ? bias.as<T>() : nullptr;
  const double cost = kCostPerTerm * static_cast<double>(channels * window.taps);
  const auto grain = static_cast<int64_t>(convolution::kCostPerThread / cost) + 1;
  parallel_for(0, out.numel / channels, grain, [&](int64_t begin, int64_t end) HWY_ATTR {
    const c10::detail::Scratch<RowPair> pairs(depth.taps * height.taps);
    for (int64_t row = begin / row_length; row * row_length < end; ++row) {
      const int64_t plane = row / std::ssize(height.runs);
      const int64_t image = plane / std::ssize(depth.runs);
      const Terms::Run z = depth.runs[plane % std::ssize(depth.runs)];
      const Terms::Run y = height.runs[row % std::ssize(height.runs)];
      RowPair* const first_pair = pairs.data();
      RowPair* last_pair = first_pair;
      for (int64_t i = 0; i < z.count; ++i) {
        const int64_t source_z = (image * depth.sources) + z.source + (i * depth.source_step);
        const int64_t tap_z = z.tap + (i * depth.tap_step);
        for (int64_t j = 0; j < y.count; ++j) {
          const int64_t source_y =
              (source_z * height.sources) + y.source + (j * height.source_step);
          const int64_t tap_y = (tap_z * height.taps) + y.tap + (j * height.tap_step);
          *last_pair++ = {source_y * width.sources * channels, tap_y * width.taps * channels};
        }
      }
      const int64_t row_start = row * row_length;
      const int64_t row_end = std::min(end, row_start + row_length);
      for (int64_t place = std::max(begin, row_start); place < row_end; ++place) {
        const Terms::Run x = width.runs[place - row_start];
        sum_products<T>(out.as<T>() + (place * channels), start,
                        source.as<T>() + (x.source * channels), weight.as<T>() + (x.tap * channels),
                        channels, [=](const auto& add) HWY_ATTR {
                          for (const RowPair* pair = first_pair; pair != last_pair; ++pair) {
                            for (int64_t k = 0; k < x.count; ++k) {
                              add(pair->source + (k * source_step), pair->tap + (k * tap_step));
                            }
                          }
                        });
      }
    }
  });
}

template <typename T>
HWY_NOINLINE void add_stretch(T* weight, const T* image, const T* features, int64_t channels,
                              int64_t stride, const convolution::Stretch& stretch) {
  const int64_t count = stretch.inside.count;
  T* tap = weight + (stretch.tap * channels);
  sum_products<T>(tap, tap, image + (stretch.pixel * channels),
                  features + ((stretch.positions.first + stretch.inside.first) * channels),
                  channels, [=](const auto& add) HWY_ATTR {
                    for (int64_t i = 0; i < count; ++i) add(i * stride * channels, i * channels);
                  });
}

template <typename T>
void compute_weight(const Array& weight, const Array& image, const Array& features,
                    const Window& window) {
  const int64_t channels = image.sizes[1];
  const int64_t positions = features.numel / channels;
  const double cost =
      kCostPerTerm * static_cast<double>(positions) * static_cast<double>(weight.numel);
  const int64_t parts = convolution::count_partial_sums(positions, weight.numel, cost);
  const convolution::PartialSums<T> sums(weight.as<T>(), weight.numel, parts);
  convolution::run_tasks(parts, cost, [&](int64_t part) HWY_ATTR {
    std::fill_n(sums[part], weight.numel, T{0});
    const Range range = convolution::part_of({0, positions}, part, parts);
    window.for_each_stretch(range, [&](const convolution::Stretch& stretch) HWY_ATTR {
      add_stretch<T>(sums[part], image.as<T>(), features.as<T>(), channels,
                     window.axes.back().stride, stretch);
    });
  });
  sums.add_up();
}

}  // namespace
}  // namespace HWY_NAMESPACE

void HWY_NAMESPACE::depthwise(const Array& features, const Array& image, const Array& weight,
                              const Array& bias, IntArrayRef stride, IntArrayRef padding,
                              IntArrayRef dilation) {
  const Window window(image.sizes, weight.sizes, features.sizes, stride, padding, dilation);
  const auto run = image.dtype == kFloat ? gather<float> : gather<double>;
  run(features, image, weight, bias, window, false);
}

void HWY_NAMESPACE::depthwise_transposed(const Array& image, const Array& features,
                                         const Array& weight, const Array& bias, IntArrayRef stride,
                                         IntArrayRef padding, IntArrayRef dilation) {
  const Window window(image.sizes, weight.sizes, features.sizes, stride, padding, dilation);
  const auto run = image.dtype == kFloat ? gather<float> : gather<double>;
  run(image, features, weight, bias, window, true);
}

void HWY_NAMESPACE::depthwise_for_weight(const Array& weight, const Array& image,
                                         const Array& features, IntArrayRef stride,
                                         IntArrayRef padding, IntArrayRef dilation) {
  const Window window(image.sizes, weight.sizes, features.sizes, stride, padding, dilation);
  const auto run = image.dtype == kFloat ? compute_weight<float> : compute_weight<double>;
  run(weight, image, features, window);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
