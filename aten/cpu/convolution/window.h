// How a kernel slides over an image. Along each axis, tap t of the feature at x reads the pixel
// x * stride + t * dilation - padding, or zero if there is none. Pixels, taps and the positions of
// features are each numbered in row-major order, and the numbers run on through the batch.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "aten/cpu/array.h"

namespace at::cpu::convolution {

// For a count that is not negative. It cannot overflow, however large the step.
inline int64_t count_steps(int64_t count, int64_t step) {
  return count == 0 || step == 1 ? count : ((count - 1) / step) + 1;
}

struct Range {
  int64_t first;
  int64_t count;

  int64_t end() const { return first + count; }
};

// One of `parts` nearly equal parts of `whole`.
inline Range part_of(Range whole, int64_t part, int64_t parts) {
  const int64_t least = whole.count / parts;
  const int64_t longer = whole.count % parts;
  return {whole.first + (part * least) + std::min(part, longer), least + (part < longer ? 1 : 0)};
}

struct Axis {
  int64_t pixels = 1;
  int64_t taps = 1;
  int64_t positions = 1;
  int64_t stride = 1;
  int64_t padding = 0;
  int64_t dilation = 1;

  int64_t pixel(int64_t position, int64_t tap) const {
    return (position * stride) + (tap * dilation) - padding;
  }
  bool holds(int64_t pixel) const { return pixel >= 0 && pixel < pixels; }
};

// What one tap reads for neighbouring positions in a row.
struct Stretch {
  int64_t tap;
  Range positions;
  Range inside;   // The positions that miss the padding, counted from positions.first.
  int64_t pixel;  // What the first of those reads.
};

struct Window {
  // The axes are the last stride.size() dims of each list of sizes.
  Window(IntArrayRef image, IntArrayRef kernel, IntArrayRef features, IntArrayRef stride,
         IntArrayRef padding, IntArrayRef dilation) {
    for (size_t i = 1; i <= stride.size(); ++i) {
      const auto at = [i](IntArrayRef list) { return list[list.size() - i]; };
      Axis& axis = axes[axes.size() - i];
      axis = {at(image), at(kernel), at(features), at(stride), at(padding), at(dilation)};
      pixels *= axis.pixels;
      taps *= axis.taps;
      positions *= axis.positions;
    }
  }

  // Whether each feature reads just the pixel at its own place.
  bool is_pointwise() const {
    return taps == 1 && std::ranges::all_of(axes, [](const Axis& axis) {
             return axis.stride == 1 && axis.padding == 0 && axis.pixels == axis.positions;
           });
  }

  // Calls visit(stretch) for each tap of each row that `range` touches.
  template <typename Visit>
  void for_each_stretch(Range range, const Visit& visit) const {
    const auto& [depth, height, width] = axes;
    for (int64_t first = range.first; first < range.end();) {
      const int64_t x = first % width.positions;
      const int64_t row = first / width.positions;
      const int64_t y = row % height.positions;
      const int64_t z = row / height.positions % depth.positions;
      const int64_t image = first / positions;
      const int64_t count = std::min(width.positions - x, range.end() - first);
      const auto count_before = [&](int64_t distance) {
        return std::min(count, count_steps(std::max<int64_t>(distance, 0), width.stride));
      };
      for (int64_t tap_x = 0; tap_x < width.taps; ++tap_x) {
        const int64_t start = width.pixel(x, tap_x);
        const int64_t skipped = count_before(-start);
        const int64_t inside = count_before(width.pixels - start) - skipped;
        for (int64_t tap_z = 0; tap_z < depth.taps; ++tap_z) {
          for (int64_t tap_y = 0; tap_y < height.taps; ++tap_y) {
            const int64_t tap = (((tap_z * height.taps) + tap_y) * width.taps) + tap_x;
            const int64_t pixel_z = depth.pixel(z, tap_z);
            const int64_t pixel_y = height.pixel(y, tap_y);
            Stretch stretch{tap, {first, count}, {0, 0}, 0};
            if (inside > 0 && depth.holds(pixel_z) && height.holds(pixel_y)) {
              stretch.inside = {skipped, inside};
              stretch.pixel = (image * pixels) +
                              (((pixel_z * height.pixels) + pixel_y) * width.pixels) +
                              width.pixel(x + skipped, tap_x);
            }
            visit(stretch);
          }
        }
      }
      first += count;
    }
  }

  std::array<Axis, 3> axes;
  // For one image.
  int64_t pixels = 1;
  int64_t taps = 1;
  int64_t positions = 1;
};

}  // namespace at::cpu::convolution
