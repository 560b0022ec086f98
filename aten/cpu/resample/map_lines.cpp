#include <algorithm>

#include "aten/cpu/loop/transfer.h"
#include "aten/parallel/parallel.h"
#include "c10/memory_pool.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/resample/map_lines.cpp"
#include "hwy/foreach_target.h"  // Must come before the rest.

#include "aten/generated/resample_simd.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {
namespace HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Computes one output of `width` lines that lie side by side.
template <typename T>
void sum_taps(T* out, const T* in, int64_t width, const LineMap& map, int64_t output) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  for (int64_t i = 0; i < width; i += lanes) {
    const size_t count = std::min(lanes, width - i);
    auto sum = hn::Zero(d);
    for (int64_t t = map.starts[output]; t < map.starts[output + 1]; ++t) {
      const LineMap::Tap tap = map.taps[t];
      sum = hn::MulAdd(hn::Set(d, static_cast<T>(tap.weight)),
                       hn::LoadN(d, in + tap.input * width + i, count), sum);
    }
    hn::StoreN(sum, d, out + i, count);
  }
}

// Lines that lie one after another are turned, a few at a time, so that they lie side by side.
template <typename T>
void map_rows(const Array& out, const Array& self, const LineMap& map, int64_t begin, int64_t end) {
  const auto lanes = static_cast<int64_t>(hn::Lanes(hn::ScalableTag<T>()));
  const int64_t inputs = map.input_size;
  const int64_t outputs = map.output_size();
  const c10::detail::Scratch<T> turned((inputs + outputs) * std::min(lanes, end - begin));
  for (int64_t row = begin; row < end; row += lanes) {
    const int64_t width = std::min(lanes, end - row);
    T* const result = turned.data() + inputs * width;
    transfer({turned.data(), width, 1, self.dtype},
             {self.as<T>() + row * inputs, 1, inputs, self.dtype}, {inputs, width});
    for (int64_t o = 0; o < outputs; ++o)
      sum_taps(result + o * width, turned.data(), width, map, o);
    transfer({out.as<T>() + row * outputs, outputs, 1, out.dtype}, {result, 1, width, out.dtype},
             {width, outputs});
  }
}

template <typename T>
void map_all(const Array& out, const Array& self, const LineMap& map, int64_t width) {
  const int64_t outputs = map.output_size();
  const int64_t planes = out.numel / outputs / width;
  const int64_t work = (std::ssize(map.taps) + outputs) * width;
  if (width == 1) {
    return parallel_for(0, planes, internal::GRAIN_SIZE / work, [&](int64_t begin, int64_t end) {
      map_rows<T>(out, self, map, begin, end);
    });
  }
  parallel_for(0, planes * outputs, internal::GRAIN_SIZE * outputs / work,
               [&](int64_t begin, int64_t end) {
                 for (int64_t i = begin; i < end; ++i) {
                   const T* plane = self.as<T>() + i / outputs * map.input_size * width;
                   sum_taps(out.as<T>() + i * width, plane, width, map, i % outputs);
                 }
               });
}

}  // namespace
}  // namespace HWY_NAMESPACE

void HWY_NAMESPACE::map_lines(const Array& out, const Array& self, const LineMap& map,
                              int64_t dim) {
  if (out.numel == 0) return;
  int64_t width = 1;
  for (int64_t d = dim + 1; d < out.dim(); ++d) width *= out.sizes[d];
  if (out.dtype == kDouble) return map_all<double>(out, self, map, width);
  map_all<float>(out, self, map, width);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
