// How the softmax kernels share their lines among threads.
#pragma once

#include <algorithm>
#include <cstdint>

#include "aten/cpu/reduce/lines.h"
#include "aten/parallel/parallel.h"

namespace at::cpu {

inline constexpr int64_t kSoftmaxGrain = 8192;
// Lines whose elements are not consecutive are taken side by side, up to this many at a time.
inline constexpr int64_t kStripWidth = 256;

// Calls body(offset of the first element, width) for every strip of lines.
inline void for_each_strip(Lines lines, c10::function_ref<void(int64_t, int64_t)> body) {
  const int64_t strips = (lines.inner + kStripWidth - 1) / kStripWidth;
  const int64_t cost = lines.length * std::min(lines.inner, kStripWidth);
  const int64_t grain = std::max<int64_t>(kSoftmaxGrain / cost, 1);
  parallel_for(0, lines.outer * strips, grain, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t first = task % strips * kStripWidth;
      body(task / strips * lines.length * lines.inner + first,
           std::min(kStripWidth, lines.inner - first));
    }
  });
}

}  // namespace at::cpu
