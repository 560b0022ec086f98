// Copies what a range of positions reads from an image into a matrix, and adds such a matrix back.
// Defined for float, double and uint64_t. Large ranges use threads.
#pragma once

#include <cstdint>

#include "aten/cpu/convolution/window.h"

namespace at::cpu::convolution {

// With `channels_last`, the matrix is [positions, taps, channels], and the range may span images.
// Otherwise it is [channels, taps, positions], and the range lies in the first image.
struct Patches {
  const Window& window;
  Range positions;
  int64_t channels;
  bool channels_last;
  int64_t pixel_stride;  // With `channels_last`: the channels of all groups.
};

template <typename T>
void unfold(const Patches& patches, T* matrix, const T* image);

template <typename T>
void fold(const Patches& patches, T* image, const T* matrix);

}  // namespace at::cpu::convolution
