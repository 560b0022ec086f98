// Resizing images by interpolation.

#include <algorithm>
#include <cmath>

#include "aten/generated/resample_ops.h"
#include "aten/ops/resample/cubic.h"
#include "aten/ops/resample/separable.h"

namespace at {
namespace {

enum class Filter : char { kNearest, kLinear, kCubic };

struct Method {
  const char* op;
  const char* node;
  int64_t rank;
  Filter filter;
};

constexpr Method kNearest1d{"upsample_nearest1d", "UpsampleNearest1DBackward0", 1,
                            Filter::kNearest};
constexpr Method kNearest2d{"upsample_nearest2d", "UpsampleNearest2DBackward0", 2,
                            Filter::kNearest};
constexpr Method kNearest3d{"upsample_nearest3d", "UpsampleNearest3DBackward0", 3,
                            Filter::kNearest};
constexpr Method kLinear{"upsample_linear1d", "UpsampleLinear1DBackward0", 1, Filter::kLinear};
constexpr Method kBilinear{"upsample_bilinear2d", "UpsampleBilinear2DBackward0", 2,
                           Filter::kLinear};
constexpr Method kTrilinear{"upsample_trilinear3d", "UpsampleTrilinear3DBackward0", 3,
                            Filter::kLinear};
constexpr Method kBicubic{"upsample_bicubic2d", "UpsampleBicubic2DBackward0", 2, Filter::kCubic};

// One dim's sizes, and the factor that the caller gave for it, if any.
struct Axis {
  int64_t inputs;
  int64_t outputs;
  std::optional<double> factor;
  bool align_corners;

  // The distance between outputs, in inputs. Its rounding in T decides which inputs are picked.
  template <typename T>
  T step() const {
    if (align_corners) return outputs > 1 ? static_cast<T>(inputs - 1) / (outputs - 1) : 0;
    return factor.value_or(0) > 0 ? static_cast<T>(1 / *factor) : static_cast<T>(inputs) / outputs;
  }

  template <typename T>
  int64_t below(T position) const {
    return static_cast<int64_t>(std::min<T>(std::floor(position), inputs - 1));
  }
};

template <typename T>
void add_taps(cpu::LineMap& map, Filter filter, const Axis& axis, int64_t output) {
  const T step = axis.step<T>();
  if (filter == Filter::kNearest) return map.taps.push_back({axis.below(output * step), 1});
  if (filter == Filter::kLinear && axis.inputs == axis.outputs) {
    return map.taps.push_back({output, 1});
  }
  T position = axis.align_corners ? step * output : std::fma(step, output + T(0.5), T(-0.5));
  if (filter == Filter::kLinear) position = std::max<T>(position, 0);
  const int64_t left = axis.below(position);
  const T fraction = std::clamp<T>(position - left, 0, 1);
  const auto add = [&](int64_t input, T weight) {
    map.taps.push_back({std::clamp<int64_t>(input, 0, axis.inputs - 1), weight});
  };
  if (filter == Filter::kLinear) {
    add(left, 1 - fraction);
    add(left + 1, fraction);
  } else {
    const std::array<T, 4> weights = ops::cubic_weights(fraction);
    for (int i = 0; i < 4; ++i) add(left - 1 + i, weights[i]);
  }
}

cpu::LineMap line_map(Filter filter, const Axis& axis, ScalarType dtype) {
  cpu::LineMap map{.input_size = axis.inputs};
  for (int64_t output = 0; output < axis.outputs; ++output) {
    const bool in_double = dtype == kDouble && filter != Filter::kNearest;
    (in_double ? add_taps<double> : add_taps<float>)(map, filter, axis, output);
    map.end_output();
  }
  return map;
}

// libtorch rounds to bytes after each dim, starting with the innermost.
Tensor resample_bytes(const char* node, const Tensor& self, const ops::LineMaps& maps) {
  Tensor values = self.to(kFloat);
  for (int64_t d = std::ssize(maps); d-- > 0;) {
    const Tensor lines = ops::apply_separable(node, values.transpose(d + 2, -1), {maps[d]});
    values = lines.add_(0.5).clamp_(0, 255).floor_().transpose(d + 2, -1);
  }
  return values.to(kByte).contiguous(self.suggest_memory_format());
}

void check_rank(const Method& method, const Tensor& self) {
  TORCH_CHECK(self.dim() == method.rank + 2, method.op, ": expected ", method.rank + 2,
              " dims, got sizes ", self.sizes());
}

Tensor upsample(const Method& method, const Tensor& self, IntArrayRef sizes,
                ArrayRef<std::optional<double>> factors, bool align_corners) {
  check_rank(method, self);
  TORCH_CHECK(std::ssize(sizes) == method.rank && std::ranges::min(sizes) > 0 &&
                  std::ranges::min(self.sizes().slice(1)) > 0,
              method.op, ": cannot resize sizes ", self.sizes(), " to ", sizes);
  const bool is_bytes =
      self.scalar_type() == kByte && (method.filter == Filter::kNearest || method.rank == 2);
  if (!is_bytes) ops::check_floating(method.op, self);
  // Refuses an absurd size before the maps are built.
  ops::allocate(sizes, kByte);

  ops::LineMaps maps;
  for (int64_t d = 0; d < method.rank; ++d) {
    maps.push_back(line_map(method.filter, {self.size(d + 2), sizes[d], factors[d], align_corners},
                            self.scalar_type()));
  }
  if (!is_bytes) return ops::apply_separable(method.node, self, maps);
  return resample_bytes(method.node, self, maps);
}

Tensor upsample_either(const Method& method, const Tensor& self, OptionalIntArrayRef sizes,
                       std::optional<ArrayRef<double>> factors, bool align_corners) {
  TORCH_CHECK(sizes.has_value() != factors.has_value(), method.op,
              ": Must specify exactly one of output_size and scale_factors");
  SmallVector<std::optional<double>, 3> given(method.rank);
  if (sizes) return upsample(method, self, *sizes, given, align_corners);
  check_rank(method, self);
  TORCH_CHECK(std::ssize(*factors) == method.rank, method.op, ": expected ", method.rank,
              " scale factors, got ", *factors);
  DimVector scaled;
  for (int64_t d = 0; d < method.rank; ++d) {
    given[d] = (*factors)[d];
    scaled.push_back(c10::detail::convert_element<int64_t>(self.size(d + 2) * (*factors)[d]));
  }
  return upsample(method, self, IntArrayRef(scaled), given, align_corners);
}

}  // namespace

Tensor ops::upsample_nearest1d(const Tensor& input, OptionalIntArrayRef output_size,
                               std::optional<ArrayRef<double>> scale_factors) {
  return upsample_either(kNearest1d, input, output_size, scale_factors, false);
}

Tensor ops::upsample_nearest1d(const Tensor& self, IntArrayRef output_size,
                               std::optional<double> scales) {
  return upsample(kNearest1d, self, output_size, {scales}, false);
}

Tensor ops::upsample_nearest2d(const Tensor& input, OptionalIntArrayRef output_size,
                               std::optional<ArrayRef<double>> scale_factors) {
  return upsample_either(kNearest2d, input, output_size, scale_factors, false);
}

Tensor ops::upsample_nearest2d(const Tensor& self, IntArrayRef output_size,
                               std::optional<double> scales_h, std::optional<double> scales_w) {
  return upsample(kNearest2d, self, output_size, {scales_h, scales_w}, false);
}

Tensor ops::upsample_nearest3d(const Tensor& input, OptionalIntArrayRef output_size,
                               std::optional<ArrayRef<double>> scale_factors) {
  return upsample_either(kNearest3d, input, output_size, scale_factors, false);
}

Tensor ops::upsample_nearest3d(const Tensor& self, IntArrayRef output_size,
                               std::optional<double> scales_d, std::optional<double> scales_h,
                               std::optional<double> scales_w) {
  return upsample(kNearest3d, self, output_size, {scales_d, scales_h, scales_w}, false);
}

Tensor ops::upsample_linear1d(const Tensor& input, OptionalIntArrayRef output_size,
                              bool align_corners, std::optional<ArrayRef<double>> scale_factors) {
  return upsample_either(kLinear, input, output_size, scale_factors, align_corners);
}

Tensor ops::upsample_linear1d(const Tensor& self, IntArrayRef output_size, bool align_corners,
                              std::optional<double> scales) {
  return upsample(kLinear, self, output_size, {scales}, align_corners);
}

Tensor ops::upsample_bilinear2d(const Tensor& input, OptionalIntArrayRef output_size,
                                bool align_corners, std::optional<ArrayRef<double>> scale_factors) {
  return upsample_either(kBilinear, input, output_size, scale_factors, align_corners);
}

Tensor ops::upsample_bilinear2d(const Tensor& self, IntArrayRef output_size, bool align_corners,
                                std::optional<double> scales_h, std::optional<double> scales_w) {
  return upsample(kBilinear, self, output_size, {scales_h, scales_w}, align_corners);
}

Tensor ops::upsample_trilinear3d(const Tensor& input, OptionalIntArrayRef output_size,
                                 bool align_corners,
                                 std::optional<ArrayRef<double>> scale_factors) {
  return upsample_either(kTrilinear, input, output_size, scale_factors, align_corners);
}

Tensor ops::upsample_trilinear3d(const Tensor& self, IntArrayRef output_size, bool align_corners,
                                 std::optional<double> scales_d, std::optional<double> scales_h,
                                 std::optional<double> scales_w) {
  return upsample(kTrilinear, self, output_size, {scales_d, scales_h, scales_w}, align_corners);
}

Tensor ops::upsample_bicubic2d(const Tensor& input, OptionalIntArrayRef output_size,
                               bool align_corners, std::optional<ArrayRef<double>> scale_factors) {
  return upsample_either(kBicubic, input, output_size, scale_factors, align_corners);
}

Tensor ops::upsample_bicubic2d(const Tensor& self, IntArrayRef output_size, bool align_corners,
                               std::optional<double> scales_h, std::optional<double> scales_w) {
  return upsample(kBicubic, self, output_size, {scales_h, scales_w}, align_corners);
}

}  // namespace at
