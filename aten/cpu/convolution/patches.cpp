#include "aten/cpu/convolution/patches.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "aten/generated/convolution_kernels.h"
#include "aten/parallel/parallel.h"

namespace at::cpu::convolution {
namespace {

// Rows are often short, so this stays inline: it moves 16 bytes at a time, and the last move
// overlaps the one before it.
template <typename T>
void copy_row(T* to, const T* from, int64_t count) {
  constexpr int64_t kBytes = 16;
  constexpr int64_t kStep = kBytes / sizeof(T);
  if (count < kStep) {
    for (int64_t i = 0; i < kStep - 1; ++i) {
      if (i < count) to[i] = from[i];
    }
  } else if (count > 16 * kStep) {
    std::copy_n(from, count, to);
  } else {
    for (int64_t i = 0; i < count; i += kStep) {
      const int64_t at = std::min(i, count - kStep);
      std::memcpy(to + at, from + at, kBytes);
    }
  }
}

template <typename T>
void add_row(T* __restrict to, const T* __restrict from, int64_t count) {
  for (int64_t i = 0; i < count; ++i) to[i] += from[i];
}

int64_t channels_per_thread(const Patches& patches) {
  return (internal::GRAIN_SIZE / (patches.window.taps * patches.positions.count)) + 1;
}

// Calls visit(stretch, its offset in the matrix, the offset of its first pixel) for each channel.
template <typename Visit>
void for_each_planar_stretch(const Patches& patches, const Visit& visit) {
  // Enough channels to repay working out a stretch, and few enough for their rows to stay cached.
  constexpr int64_t kChannels = 8;
  const Window& window = patches.window;
  const Range positions = patches.positions;
  parallel_for(0, patches.channels, channels_per_thread(patches), [&](int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; first += kChannels) {
      const int64_t last = std::min(first + kChannels, end);
      window.for_each_stretch(positions, [&](const Stretch stretch) {
        const int64_t column = stretch.positions.first - positions.first;
        for (int64_t channel = first; channel < last; ++channel) {
          visit(stretch, (((channel * window.taps) + stretch.tap) * positions.count) + column,
                (channel * window.pixels) + stretch.pixel);
        }
      });
    }
  });
}

template <typename T>
void unfold_planar(const Patches& patches, T* matrix, const T* image) {
  const int64_t stride = patches.window.axes.back().stride;
  for_each_planar_stretch(patches, [=](const Stretch& stretch, int64_t offset, int64_t pixel) {
    const auto [skipped, count] = stretch.inside;
    T* row = matrix + offset;
    if (skipped == 1) {
      row[0] = 0;
    } else {
      std::fill_n(row, skipped, T{0});
    }
    if (stride == 1) {
      copy_row(row + skipped, image + pixel, count);
    } else {
      for (int64_t i = 0; i < count; ++i) row[skipped + i] = image[pixel + (i * stride)];
    }
    const int64_t left = stretch.positions.count - skipped - count;
    if (left == 1) {
      row[skipped + count] = 0;
    } else {
      std::fill_n(row + skipped + count, left, T{0});
    }
  });
}

template <typename T>
void fold_planar(const Patches& patches, T* image, const T* matrix) {
  const int64_t stride = patches.window.axes.back().stride;
  for_each_planar_stretch(patches, [=](const Stretch& stretch, int64_t offset, int64_t pixel) {
    const T* row = matrix + offset + stretch.inside.first;
    if (stride == 1) return add_row(image + pixel, row, stretch.inside.count);
    for (int64_t i = 0; i < stretch.inside.count; ++i) image[pixel + (i * stride)] += row[i];
  });
}

// Where the channels of a stretch's position i start in a channels-last matrix.
int64_t cell(const Patches& patches, const Stretch& stretch, int64_t i) {
  const int64_t row = stretch.positions.first - patches.positions.first + i;
  return ((row * patches.window.taps) + stretch.tap) * patches.channels;
}

template <typename T>
void unfold_channels_last(const Patches& patches, T* matrix, const T* image) {
  const int64_t stride = patches.window.axes.back().stride;
  const int64_t grain = (internal::GRAIN_SIZE / (patches.window.taps * patches.channels)) + 1;
  const Range all = patches.positions;
  parallel_for(all.first, all.end(), grain, [&](int64_t begin, int64_t end) {
    patches.window.for_each_stretch({begin, end - begin}, [=](const Stretch stretch) {
      for (int64_t i = 0; i < stretch.positions.count; ++i) {
        T* to = matrix + cell(patches, stretch, i);
        if (i < stretch.inside.first || i >= stretch.inside.end()) {
          std::fill_n(to, patches.channels, T{0});
        } else {
          const int64_t pixel = stretch.pixel + ((i - stretch.inside.first) * stride);
          copy_row(to, image + (pixel * patches.pixel_stride), patches.channels);
        }
      }
    });
  });
}

template <typename T>
void fold_channels_last(const Patches& patches, T* image, const T* matrix) {
  // Patches overlap, so threads take separate channels: several cache lines of them.
  const int64_t grain = std::max<int64_t>(channels_per_thread(patches), 64);
  const int64_t stride = patches.window.axes.back().stride;
  parallel_for(0, patches.channels, grain, [&](int64_t begin, int64_t end) {
    patches.window.for_each_stretch(patches.positions, [=](const Stretch stretch) {
      for (int64_t i = 0; i < stretch.inside.count; ++i) {
        add_row(image + ((stretch.pixel + (i * stride)) * patches.pixel_stride) + begin,
                matrix + cell(patches, stretch, stretch.inside.first + i) + begin, end - begin);
      }
    });
  });
}

}  // namespace

template <typename T>
void unfold(const Patches& patches, T* matrix, const T* image) {
  (patches.channels_last ? unfold_channels_last<T> : unfold_planar<T>)(patches, matrix, image);
}

template <typename T>
void fold(const Patches& patches, T* image, const T* matrix) {
  (patches.channels_last ? fold_channels_last<T> : fold_planar<T>)(patches, image, matrix);
}

template void unfold(const Patches&, float*, const float*);
template void unfold(const Patches&, double*, const double*);
template void unfold(const Patches&, uint64_t*, const uint64_t*);
template void fold(const Patches&, float*, const float*);
template void fold(const Patches&, double*, const double*);
template void fold(const Patches&, uint64_t*, const uint64_t*);

}  // namespace at::cpu::convolution

namespace at {

void cpu::unfold_planes(const Array& patches, const Array& planes, IntArrayRef stride,
                        IntArrayRef padding, IntArrayRef dilation) {
  const convolution::Window window(planes.sizes, patches.sizes.slice(1, 2), patches.sizes, stride,
                                   padding, dilation);
  const convolution::Patches all{window, {0, window.positions}, planes.sizes[0], false, 1};
  if (planes.dtype == kFloat)
    return convolution::unfold(all, patches.as<float>(), planes.as<float>());
  convolution::unfold(all, patches.as<double>(), planes.as<double>());
}

void cpu::fold_planes(const Array& planes, const Array& patches, IntArrayRef stride,
                      IntArrayRef padding, IntArrayRef dilation) {
  const convolution::Window window(planes.sizes, patches.sizes.slice(1, 2), patches.sizes, stride,
                                   padding, dilation);
  const convolution::Patches all{window, {0, window.positions}, planes.sizes[0], false, 1};
  std::memset(planes.data, 0, planes.numel * planes.itemsize());
  if (planes.dtype == kFloat)
    return convolution::fold(all, planes.as<float>(), patches.as<float>());
  convolution::fold(all, planes.as<double>(), patches.as<double>());
}

}  // namespace at
