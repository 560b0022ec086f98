// Convolutions with few channels in each group, on contiguous planes. The gradients need just one.
// A plane of the image is copied into padded sub-planes, one for each phase of the stride, and the
// features get rows of the same pitch. Each tap then pairs the two at one fixed offset, across the
// ends of rows.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "aten/cpu/convolution/tasks.h"
#include "aten/cpu/convolution/window.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/convolution/planes.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/gemm/registers-inl.h"
#include "aten/generated/convolution_simd.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {
namespace HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using convolution::Axis;
using convolution::count_steps;
using convolution::Window;
using detail::HWY_NAMESPACE::store_first;

// Loops run four vectors at a time, and so past the ends of their arrays by less than this.
constexpr int64_t kSlack = 4 * HWY_MAX_BYTES / 4;

struct Tap {
  int64_t index;
  int64_t offset;
};

// The places of an axis that are pixels, in one phase: place i is pixel i * stride + phase -
// padding.
struct Run {
  Run(const Axis& axis, int64_t phase)
      : first(count_steps(std::max<int64_t>(axis.padding - phase, 0), axis.stride)),
        pixel((first * axis.stride) + phase - axis.padding),
        count(count_steps(std::max<int64_t>(axis.pixels - pixel, 0), axis.stride)) {}

  int64_t first;
  int64_t pixel;
  int64_t count;
};

template <typename T>
class Planes {
 public:
  explicit Planes(const Window& window, int64_t channels = 1)
      : channels_(channels),
        y_(window.axes[1]),
        x_(window.axes[2]),
        pitch_(places(x_)),
        area_((places(y_) * pitch_) + kSlack),
        margin_((reach(y_) * pitch_) + reach(x_)),
        image_((channels * y_.stride * x_.stride * area_) + margin_),
        features_(margin_ + (kFiltersAtOnce * area_)),
        taps_by_phase_(y_.stride * x_.stride) {
    for (int64_t phase = 0; phase < y_.stride; ++phase) rows_.emplace_back(y_, phase);
    for (int64_t phase = 0; phase < x_.stride; ++phase) columns_.emplace_back(x_, phase);
    for (int64_t tap = 0; tap < window.taps; ++tap) {
      const int64_t down = tap / x_.taps * y_.dilation;
      const int64_t across = tap % x_.taps * x_.dilation;
      const int64_t phase = (down % y_.stride * x_.stride) + (across % x_.stride);
      const int64_t shift = (down / y_.stride * pitch_) + (across / x_.stride);
      taps_.push_back({tap, (phase * area_) + shift});
      taps_by_phase_[phase].push_back({tap, -shift});
    }
    for (int64_t i = window.taps; i < channels * window.taps; ++i) {
      taps_.push_back({i, taps_[i - window.taps].offset + (y_.stride * x_.stride * area_)});
    }
  }

  // One group of one image. `bias` may be null.
  void convolve(T* features, const T* image, const T* weight, const T* bias, int64_t filters) {
    for (int64_t channel = 0; channel < channels_; ++channel)
      split_image(image + (channel * y_.pixels * x_.pixels), channel);
    for (int64_t first = 0; first < filters;) {
      const int64_t count = filters - first >= kFiltersAtOnce ? kFiltersAtOnce : 1;
      const T* const taps = weight + (first * std::ssize(taps_));
      if (count == 1) {
        sum_taps(features_.data(), y_.positions * pitch_, image_.data(), taps_, taps,
                 bias == nullptr ? 0 : bias[first]);
      } else {
        sum_taps_of_filters(taps, bias == nullptr ? bias : bias + first);
      }
      for (int64_t i = 0; i < count; ++i, ++first) {
        copy_rows(features + (first * y_.positions * x_.positions), x_.positions,
                  features_.data() + (i * area_), pitch_, y_.positions, x_.positions);
      }
    }
  }

  void convolve_transposed(T* image, const T* features, const T* weight, T bias) {
    const T* const padded = pad_features(features);
    for (int64_t phase = 0; phase < std::ssize(taps_by_phase_); ++phase) {
      const Run& rows = rows_[phase / x_.stride];
      const int64_t start = rows.first * pitch_;
      sum_taps(image_.data() + (phase * area_) + start, rows.count * pitch_, padded + start,
               taps_by_phase_[phase], weight, bias);
    }
    merge_image(image);
  }

  // `sums` has a vector for each tap. Unless `kSkipsGaps`, the zeros between the features' rows
  // are multiplied too, which gives NaN if they meet a pixel that is not finite.
  template <bool kSkipsGaps>
  void add_to_weight(T* sums, const T* image, const T* features) {
    if (kSkipsGaps && is_feature_.empty()) mark_features();
    split_image(image);
    const T* const a = pad_features(features);
    const int64_t count = y_.positions * pitch_;
    for (const Tap& tap : taps_) {
      const T* const b = image_.data() + tap.offset;
      const auto add = [&](auto sum, int64_t at) HWY_ATTR {
        auto pixels = hn::LoadU(kTag, b + at);
        if constexpr (kSkipsGaps) {
          const auto marks = hn::LoadU(kTag, is_feature_.data() + at);
          pixels = hn::IfThenElseZero(hn::Ne(marks, hn::Zero(kTag)), pixels);
        }
        return hn::MulAdd(hn::LoadU(kTag, a + at), pixels, sum);
      };
      auto even = hn::Zero(kTag);
      auto odd = hn::Zero(kTag);
      for (int64_t at = 0; at < count; at += 2 * kLanes) {
        even = add(even, at);
        odd = add(odd, at + kLanes);
      }
      T* const sum = sums + (tap.index * kLanes);
      hn::StoreU(hn::Add(hn::LoadU(kTag, sum), hn::Add(even, odd)), kTag, sum);
    }
  }

  static constexpr hn::ScalableTag<T> kTag{};
  static constexpr int64_t kLanes = hn::MaxLanes(kTag);

 private:
  static constexpr int kFiltersAtOnce = 4;

  static int64_t reach(const Axis& axis) { return (axis.taps - 1) * axis.dilation / axis.stride; }
  static int64_t places(const Axis& axis) {
    return std::max(axis.positions + reach(axis),
                    count_steps(axis.pixels + axis.padding, axis.stride));
  }

  static void sum_taps(T* out, int64_t count, const T* in, std::span<const Tap> taps,
                       const T* weight, T bias) {
    for (int64_t at = 0; at < count; at += 4 * kLanes) {
      auto sum0 = hn::Set(kTag, bias);
      auto sum1 = sum0;
      auto sum2 = sum0;
      auto sum3 = sum0;
      for (const Tap& tap : taps) {
        const auto factor = hn::Set(kTag, weight[tap.index]);
        const T* const from = in + at + tap.offset;
        sum0 = hn::MulAdd(factor, hn::LoadU(kTag, from), sum0);
        sum1 = hn::MulAdd(factor, hn::LoadU(kTag, from + kLanes), sum1);
        sum2 = hn::MulAdd(factor, hn::LoadU(kTag, from + (2 * kLanes)), sum2);
        sum3 = hn::MulAdd(factor, hn::LoadU(kTag, from + (3 * kLanes)), sum3);
      }
      hn::StoreU(sum0, kTag, out + at);
      hn::StoreU(sum1, kTag, out + at + kLanes);
      hn::StoreU(sum2, kTag, out + at + (2 * kLanes));
      hn::StoreU(sum3, kTag, out + at + (3 * kLanes));
    }
  }

  // The filters share each load of the image. Their features are `area_` apart.
  void sum_taps_of_filters(const T* weight, const T* bias) {
    constexpr int kVectors = HWY_MAX_BYTES >= 64 ? 4 : 2;
    const int64_t terms = std::ssize(taps_);
    for (int64_t at = 0; at < y_.positions * pitch_; at += kVectors * kLanes) {
      hn::Vec<hn::ScalableTag<T>> sums[kFiltersAtOnce * kVectors];
      HWY_UNROLL(16)
      for (int i = 0; i < kFiltersAtOnce * kVectors; ++i)
        sums[i] = hn::Set(kTag, bias == nullptr ? T{0} : bias[i / kVectors]);
      for (const Tap& tap : taps_) {
        const T* const from = image_.data() + at + tap.offset;
        HWY_UNROLL(16)
        for (int i = 0; i < kFiltersAtOnce * kVectors; ++i) {
          sums[i] = hn::MulAdd(hn::Set(kTag, weight[(i / kVectors * terms) + tap.index]),
                               hn::LoadU(kTag, from + (i % kVectors * kLanes)), sums[i]);
        }
      }
      T* const to = features_.data() + at;
      const int64_t area = area_;
      HWY_UNROLL(16)
      for (int i = 0; i < kFiltersAtOnce * kVectors; ++i)
        hn::StoreU(sums[i], kTag, to + (i / kVectors * area) + (i % kVectors * kLanes));
    }
  }

  static HWY_INLINE void copy_rows(T* to, int64_t to_step, const T* from, int64_t from_step,
                                   int64_t rows, int64_t cols) {
    const int64_t whole = cols / kLanes * kLanes;
    for (int64_t row = 0; row < rows; ++row, to += to_step, from += from_step) {
      for (int64_t at = 0; at < whole; at += kLanes)
        hn::StoreU(hn::LoadU(kTag, from + at), kTag, to + at);
      if (whole < cols)
        store_first(hn::LoadN(kTag, from + whole, cols - whole), kTag, to + whole, cols - whole);
    }
  }

  const T* pad_features(const T* features) {
    copy_rows(features_.data() + margin_, pitch_, features, x_.positions, y_.positions,
              x_.positions);
    return features_.data() + margin_;
  }

  void mark_features() {
    is_feature_.resize(area_);
    for (int64_t row = 0; row < y_.positions; ++row)
      std::fill_n(is_feature_.data() + (row * pitch_), x_.positions, T{1});
  }

  // Where the first pixel of a phase lies.
  T* corner(int64_t phase_y, int64_t phase_x) {
    return image_.data() + (((phase_y * x_.stride) + phase_x) * area_) +
           (rows_[phase_y].first * pitch_) + columns_[phase_x].first;
  }

  void split_row(T* to, const T* from, const Run& run) const {
    if (x_.stride != 2) {
      for (int64_t i = 0; i < run.count; ++i) to[i] = from[i * x_.stride];
      return;
    }
    for (int64_t at = 0; at < run.count; at += kLanes) {
      const int64_t left = (2 * (run.count - at)) - 1;
      const auto lower = hn::LoadN(kTag, from + (2 * at), left);
      const auto upper =
          left > kLanes ? hn::LoadN(kTag, from + (2 * at) + kLanes, left - kLanes) : lower;
      store_first(hn::ConcatEven(kTag, upper, lower), kTag, to + at, run.count - at);
    }
  }

  void split_image(const T* image, int64_t channel = 0) {
    const int64_t step = y_.stride * x_.pixels;
    for (int64_t phase_y = 0; phase_y < y_.stride; ++phase_y) {
      for (int64_t phase_x = 0; phase_x < x_.stride; ++phase_x) {
        const Run& rows = rows_[phase_y];
        const Run& columns = columns_[phase_x];
        const T* const from = image + (rows.pixel * x_.pixels) + columns.pixel;
        T* const to = corner(phase_y, phase_x) + (channel * y_.stride * x_.stride * area_);
        if (x_.stride == 1) {
          copy_rows(to, pitch_, from, step, rows.count, columns.count);
        } else {
          for (int64_t i = 0; i < rows.count; ++i)
            split_row(to + (i * pitch_), from + (i * step), columns);
        }
      }
    }
  }

  void merge_row(T* to, int64_t phase_y, int64_t row) {
    const auto starting_at = [&](int64_t pixel) HWY_ATTR {
      return corner(phase_y, (pixel + x_.padding) % x_.stride) + (row * pitch_);
    };
    if (x_.stride != 2) {
      for (int64_t pixel = 0; pixel < x_.stride; ++pixel) {
        const T* from = starting_at(pixel);
        for (int64_t at = pixel; at < x_.pixels; at += x_.stride) to[at] = *from++;
      }
      return;
    }
    const T* const even = corner(phase_y, x_.padding & 1) + (row * pitch_);
    const T* const odd = corner(phase_y, ~x_.padding & 1) + (row * pitch_);
    for (int64_t at = 0; at < x_.pixels; at += 2 * kLanes) {
      const auto a = hn::LoadU(kTag, even + (at / 2));
      const auto b = hn::LoadU(kTag, odd + (at / 2));
      const int64_t left = x_.pixels - at;
      store_first(hn::InterleaveWholeLower(kTag, a, b), kTag, to + at, left);
      if (left > kLanes)
        store_first(hn::InterleaveWholeUpper(kTag, a, b), kTag, to + at + kLanes, left - kLanes);
    }
  }

  void merge_image(T* image) {
    const int64_t step = y_.stride * x_.pixels;
    for (int64_t phase_y = 0; phase_y < y_.stride; ++phase_y) {
      const Run& rows = rows_[phase_y];
      T* const to = image + (rows.pixel * x_.pixels);
      if (x_.stride == 1) {
        copy_rows(to, step, corner(phase_y, 0), pitch_, rows.count, x_.pixels);
      } else {
        for (int64_t i = 0; i < rows.count; ++i) merge_row(to + (i * step), phase_y, i);
      }
    }
  }

  int64_t channels_;
  Axis y_;
  Axis x_;
  int64_t pitch_;
  // Of one phase.
  int64_t area_;
  // The largest shift of a tap.
  int64_t margin_;
  // The padding in these stays zero from plane to plane, in whichever of them is read.
  std::vector<T> image_;
  std::vector<T> features_;
  std::vector<T> is_feature_;
  std::vector<Run> rows_;
  std::vector<Run> columns_;
  // From the features into the image's sub-planes, and from each of those into the features.
  std::vector<Tap> taps_;
  std::vector<std::vector<Tap>> taps_by_phase_;
};

int64_t planes_per_thread(const Window& window) {
  return (internal::GRAIN_SIZE / 2 / ((window.positions * count_steps(window.taps, 9)) + 32)) + 1;
}

template <typename T>
void apply_weight(const Array& out, const Array& source, const Array& weight, const Array& bias,
                  const Window& window, bool transposed) {
  const int64_t channels = weight.sizes[1];
  const int64_t groups = source.sizes[1] / channels;
  const int64_t filters = weight.sizes[0] / groups;
  parallel_for(0, out.sizes[0] * groups, planes_per_thread(window) / (channels * filters),
               [&](int64_t begin, int64_t end) HWY_ATTR {
                 Planes<T> planes(window, channels);
                 for (int64_t i = begin; i < end; ++i) {
                   const int64_t filter = i % groups * filters;
                   const T* const taps = weight.as<T>() + (filter * channels * window.taps);
                   const T* const start = bias.defined() ? bias.as<T>() + filter : nullptr;
                   if (transposed) {
                     planes.convolve_transposed(out.as<T>() + (i * window.pixels),
                                                source.as<T>() + (i * window.positions), taps,
                                                start == nullptr ? 0 : *start);
                   } else {
                     planes.convolve(out.as<T>() + (i * filters * window.positions),
                                     source.as<T>() + (i * channels * window.pixels), taps, start,
                                     filters);
                   }
                 }
               });
}

// Adds up each tap's vector. False if any total is NaN.
template <typename T>
bool total_taps(T* totals, const T* sums, int64_t taps) {
  constexpr auto kTag = Planes<T>::kTag;
  for (int64_t tap = 0; tap < taps; ++tap)
    totals[tap] = hn::ReduceSum(kTag, hn::LoadU(kTag, sums + (tap * Planes<T>::kLanes)));
  return std::none_of(totals, totals + taps, [](T total) { return std::isnan(total); });
}

template <typename T>
void compute_weight(const Array& weight, const Array& image, const Array& features,
                    const Window& window) {
  constexpr int64_t kLanes = Planes<T>::kLanes;
  const int64_t batch = image.sizes[0];
  const int64_t channels = image.sizes[1];
  parallel_for(
      0, channels, planes_per_thread(window) / batch, [&](int64_t begin, int64_t end) HWY_ATTR {
        Planes<T> planes(window);
        std::vector<T> all_sums((end - begin) * window.taps * kLanes);
        const auto sums_of = [&](int64_t channel) HWY_ATTR {
          return all_sums.data() + ((channel - begin) * window.taps * kLanes);
        };
        const auto add_plane = [&](auto skips_gaps, int64_t channel, int64_t plane) HWY_ATTR {
          planes.template add_to_weight<decltype(skips_gaps)::value>(
              sums_of(channel), image.as<T>() + (plane * window.pixels),
              features.as<T>() + (plane * window.positions));
        };
        for (int64_t first = 0; first < batch * channels; first += channels) {
          for (int64_t channel = begin; channel < end; ++channel)
            add_plane(std::false_type(), channel, first + channel);
        }
        for (int64_t channel = begin; channel < end; ++channel) {
          T* const taps = weight.as<T>() + (channel * window.taps);
          if (total_taps(taps, sums_of(channel), window.taps)) continue;
          std::fill_n(sums_of(channel), window.taps * kLanes, T{0});
          for (int64_t plane = channel; plane < batch * channels; plane += channels)
            add_plane(std::true_type(), channel, plane);
          total_taps(taps, sums_of(channel), window.taps);
        }
      });
}

}  // namespace
}  // namespace HWY_NAMESPACE

void HWY_NAMESPACE::depthwise_planes(const Array& out, const Array& source, const Array& weight,
                                     const Array& bias, IntArrayRef stride, IntArrayRef padding,
                                     IntArrayRef dilation, bool transposed) {
  const Window window((transposed ? out : source).sizes, weight.sizes,
                      (transposed ? source : out).sizes, stride, padding, dilation);
  (out.dtype == kFloat ? apply_weight<float> : apply_weight<double>)(out, source, weight, bias,
                                                                     window, transposed);
}

void HWY_NAMESPACE::depthwise_planes_for_weight(const Array& weight, const Array& image,
                                                const Array& features, IntArrayRef stride,
                                                IntArrayRef padding, IntArrayRef dilation) {
  const Window window(image.sizes, weight.sizes, features.sizes, stride, padding, dilation);
  (image.dtype == kFloat ? compute_weight<float> : compute_weight<double>)(weight, image, features,
                                                                           window);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
