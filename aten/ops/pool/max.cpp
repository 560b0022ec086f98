// Max pooling, and putting values back where the maxima were. An index counts within one channel.

#include <algorithm>
#include <limits>
#include <type_traits>

#include "aten/generated/pool_ops.h"
#include "aten/ops/pool/windows.h"

namespace at {
namespace {

enum class Indices : bool { kIfNeeded, kAlways };

// The window along a dim of size 1.
constexpr cpu::Window kOnlyElement{0, 1, 1, 1};

MemoryFormat format_of(const Tensor& self, int64_t rank) {
  return self.dim() == rank + 2 ? self.suggest_memory_format() : MemoryFormat::Contiguous;
}

// Sizes {batch, channels, positions}. Outside channels-last, samples count as more channels.
Tensor as_planes(const Tensor& tensor, int64_t rank, MemoryFormat format) {
  const Tensor planes = tensor.flatten(-rank);
  return format == MemoryFormat::Contiguous ? planes.flatten(0, -2).unsqueeze(0) : planes;
}

// A dilated window can step over the whole image. This marks the outputs of such windows, whose
// indices name no element of theirs. It is undefined if there are none.
Tensor outputs_without_inputs(const cpu::Windows& windows, Device device) {
  const auto is_empty = [](const cpu::Window& window) { return window.begin >= window.end; };
  const auto has_empty = [&](const auto& line) { return std::ranges::any_of(line, is_empty); };
  if (std::ranges::none_of(windows, has_empty)) return {};
  Tensor marks = at::zeros({}, kBool);
  for (const std::vector<cpu::Window>& line : windows) {
    const Tensor of_line = ops::allocate(std::ssize(line), kBool, kCPU);
    std::ranges::transform(line, of_line.data_ptr<bool>(), is_empty);
    marks = marks.unsqueeze(-1) | of_line;
  }
  return marks.to(device);
}

Tensor zero_where(const Tensor& marks, const Tensor& tensor) {
  return marks.defined() ? tensor.masked_fill(marks, 0) : tensor;
}

Scalar least_integer(ScalarType dtype) {
  return c10::detail::visit_type(dtype, []<typename T>() -> Scalar {
    return std::numeric_limits<std::conditional_t<std::is_integral_v<T>, T, int64_t>>::min();
  });
}

Tensor spread_to_maxima(const Tensor& grad, const Tensor& indices, const Tensor& without_inputs,
                        IntArrayRef sizes, int64_t rank, MemoryFormat format) {
  Tensor result = ops::allocate(sizes, grad.scalar_type(), grad.device(), format).zero_();
  result.flatten(-rank).scatter_add_(-1, zero_where(without_inputs, indices).flatten(-rank),
                                     zero_where(without_inputs, grad).flatten(-rank));
  return result;
}

// Sizes {depth, height, width}.
DimVector volume_of(IntArrayRef sizes, int64_t rank) {
  DimVector volume(3 - rank, 1);
  volume.append(sizes.end() - rank, sizes.end());
  return volume;
}

// Each input asks the windows that hold it, since a device's scatter has to sort.
Tensor collect_from_windows(const Tensor& grad, const Tensor& indices, const cpu::Windows& windows,
                            IntArrayRef sizes, int64_t rank, MemoryFormat format) {
  Tensor result = ops::allocate(sizes, grad.scalar_type(), grad.device(), format);
  kernels::spread_to_maxima(as_planes(result, rank, format),
                            as_planes(grad.detach().contiguous(format), rank, format),
                            as_planes(indices, rank, format), volume_of(sizes, rank), windows);
  return result;
}

std::tuple<Tensor, Tensor> max_pool(const char* op, const char* node, const Tensor& self,
                                    cpu::Windows windows, Indices wanted) {
  if (self.scalar_type() == kBool) ops::fail_dtype(op, kBool);
  const int64_t rank = std::ssize(windows);
  const MemoryFormat format = format_of(self, rank);
  const DimVector sizes = ops::pooled_sizes(self, windows);
  Tensor values = ops::allocate(sizes, self.scalar_type(), self.device(), format);
  // The kernel compares integers as doubles, so their exact values are fetched by index.
  const bool is_long = self.scalar_type() == kLong;
  const bool has_indices = wanted == Indices::kAlways || is_long || ops::needs_grad(self);
  const Tensor indices =
      has_indices ? ops::allocate(sizes, kLong, self.device(), format) : Tensor();
  const Tensor without_inputs = outputs_without_inputs(windows, self.device());

  windows.insert(windows.begin(), 3 - rank, {kOnlyElement});
  kernels::max_pool_planes(
      as_planes(values, rank, format), has_indices ? as_planes(indices, rank, format) : Tensor(),
      as_planes(self.detach(), rank, format), volume_of(self.sizes(), rank), windows);
  if (is_long) {
    const Tensor places = zero_where(without_inputs, indices).flatten(-rank);
    values.flatten(-rank).copy_(self.flatten(-rank).gather(-1, places));
  }
  if (without_inputs.defined() && !self.is_floating_point()) {
    values.masked_fill_(without_inputs, least_integer(self.scalar_type()));
  }
  // Indices that the caller holds may change, and only the scatter checks them.
  const bool asks_windows = wanted == Indices::kIfNeeded && !without_inputs.defined() &&
                            kernels::has_spread_to_maxima(self.device());
  if (!asks_windows) windows.clear();
  ops::record(
      node, values,
      ops::wrt(self, ops::save(indices, without_inputs),
               [sizes = DimVector(self.sizes()), rank, format, windows = std::move(windows)](
                   const Tensor& grad, const Tensor& maxima, const Tensor& marks) {
                 if (windows.empty() || ops::needs_grad(grad)) {
                   return spread_to_maxima(grad, maxima, marks, sizes, rank, format);
                 }
                 return collect_from_windows(grad, maxima, windows, sizes, rank, format);
               }));
  return {std::move(values), indices};
}

// The results are laid out as those for images of one row would be.
std::tuple<Tensor, Tensor> max_pool_lines(const char* op, const char* node, const Tensor& self,
                                          cpu::Windows windows) {
  windows.insert(windows.begin(), 1, {kOnlyElement});
  const auto [values, indices] =
      max_pool(op, node, self.unsqueeze(-2), std::move(windows), Indices::kAlways);
  return {values.squeeze(-2), indices.squeeze(-2)};
}

std::tuple<Tensor, Tensor> sliding_max(const char* op, const Tensor& self, int64_t rank,
                                       const ops::SlidingWindow& window, Indices wanted) {
  return max_pool(op, rank == 3 ? "MaxPool3DWithIndicesBackward0" : "MaxPool2DWithIndicesBackward0",
                  self, ops::sliding_windows(op, self, rank, window), wanted);
}

Tensor unpool(const char* op, const Tensor& self, const Tensor& indices, int64_t rank,
              IntArrayRef output_size, MemoryFormat format) {
  ops::check_floating(op, self);
  TORCH_CHECK((self.dim() == rank + 1 || self.dim() == rank + 2) &&
                  std::ranges::min(self.sizes().slice(1)) > 0,
              op, ": expected ", rank + 1, " or ", rank + 2,
              " dims, of which only the first may be empty, got sizes ", self.sizes());
  TORCH_CHECK(indices.scalar_type() == kLong && indices.sizes() == self.sizes(), op,
              ": expected Long indices of sizes ", self.sizes(), ", got ", indices.toString(),
              indices.sizes());
  TORCH_CHECK(std::ssize(output_size) == rank, op, ": output_size needs ", rank, " entries, got ",
              output_size);
  DimVector sizes(self.sizes().slice(0, self.dim() - rank));
  sizes.append(output_size.begin(), output_size.end());
  Tensor result = ops::allocate(sizes, self.scalar_type(), self.device(), format).zero_();
  result.flatten(-rank).scatter_(-1, indices.flatten(-rank), self.flatten(-rank));
  return result;
}

}  // namespace

Tensor ops::max_pool1d(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                       IntArrayRef padding, IntArrayRef dilation, bool ceil_mode) {
  check_floating("max_pool1d", self);
  return std::get<0>(sliding_max("max_pool1d", self, 1,
                                 {kernel_size, stride, padding, dilation, ceil_mode},
                                 Indices::kIfNeeded));
}

Tensor ops::max_pool2d(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                       IntArrayRef padding, IntArrayRef dilation, bool ceil_mode) {
  return std::get<0>(sliding_max("max_pool2d", self, 2,
                                 {kernel_size, stride, padding, dilation, ceil_mode},
                                 Indices::kIfNeeded));
}

Tensor ops::max_pool3d(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                       IntArrayRef padding, IntArrayRef dilation, bool ceil_mode) {
  return std::get<0>(sliding_max("max_pool3d", self, 3,
                                 {kernel_size, stride, padding, dilation, ceil_mode},
                                 Indices::kIfNeeded));
}

std::tuple<Tensor, Tensor> ops::max_pool1d_with_indices(const Tensor& self, IntArrayRef kernel_size,
                                                        IntArrayRef stride, IntArrayRef padding,
                                                        IntArrayRef dilation, bool ceil_mode) {
  constexpr const char* kOp = "max_pool1d_with_indices";
  return max_pool_lines(
      kOp, "MaxPool2DWithIndicesBackward0", self,
      sliding_windows(kOp, self, 1, {kernel_size, stride, padding, dilation, ceil_mode}));
}

std::tuple<Tensor, Tensor> ops::max_pool2d_with_indices(const Tensor& self, IntArrayRef kernel_size,
                                                        IntArrayRef stride, IntArrayRef padding,
                                                        IntArrayRef dilation, bool ceil_mode) {
  return sliding_max("max_pool2d_with_indices", self, 2,
                     {kernel_size, stride, padding, dilation, ceil_mode}, Indices::kAlways);
}

std::tuple<Tensor, Tensor> ops::max_pool3d_with_indices(const Tensor& self, IntArrayRef kernel_size,
                                                        IntArrayRef stride, IntArrayRef padding,
                                                        IntArrayRef dilation, bool ceil_mode) {
  return sliding_max("max_pool3d_with_indices", self, 3,
                     {kernel_size, stride, padding, dilation, ceil_mode}, Indices::kAlways);
}

std::tuple<Tensor, Tensor> ops::adaptive_max_pool1d(const Tensor& self, IntArrayRef output_size) {
  constexpr const char* kOp = "adaptive_max_pool1d";
  check_floating(kOp, self);
  TORCH_CHECK(self.dim() != 3 || self.size(1) > 0, kOp, ": only the batch may be empty, got sizes ",
              self.sizes());
  return max_pool_lines(kOp, "AdaptiveMaxPool2DBackward0", self,
                        adaptive_windows(kOp, self, 1, output_size));
}

std::tuple<Tensor, Tensor> ops::adaptive_max_pool2d(const Tensor& self, IntArrayRef output_size) {
  constexpr const char* kOp = "adaptive_max_pool2d";
  check_floating(kOp, self);
  return max_pool(kOp, "AdaptiveMaxPool2DBackward0", self,
                  adaptive_windows(kOp, self, 2, output_size), Indices::kAlways);
}

std::tuple<Tensor, Tensor> ops::adaptive_max_pool3d(const Tensor& self, IntArrayRef output_size) {
  constexpr const char* kOp = "adaptive_max_pool3d";
  check_floating(kOp, self);
  return max_pool(kOp, "AdaptiveMaxPool3DBackward0", self.contiguous(),
                  adaptive_windows(kOp, self, 3, output_size), Indices::kAlways);
}

Tensor ops::max_pool2d_with_indices_backward(const Tensor& grad_output, const Tensor& self,
                                             IntArrayRef kernel_size, IntArrayRef stride,
                                             IntArrayRef padding, IntArrayRef dilation,
                                             bool ceil_mode, const Tensor& indices) {
  constexpr const char* kOp = "max_pool2d_with_indices_backward";
  const cpu::Windows windows =
      sliding_windows(kOp, self, 2, {kernel_size, stride, padding, dilation, ceil_mode});
  check_floating(kOp, self);
  check_same_dtype(kOp, grad_output, self);
  check_pooled_sizes(kOp, grad_output, self, windows);
  check_pooled_sizes(kOp, indices, self, windows);
  return spread_to_maxima(grad_output, indices, outputs_without_inputs(windows, self.device()),
                          self.sizes(), 2, format_of(self, 2));
}

Tensor ops::max_unpool2d(const Tensor& self, const Tensor& indices, IntArrayRef output_size) {
  return unpool("max_unpool2d", self, indices, 2, output_size, format_of(self, 2));
}

Tensor ops::max_unpool3d(const Tensor& self, const Tensor& indices, IntArrayRef output_size,
                         IntArrayRef stride, IntArrayRef padding) {
  TORCH_CHECK(stride.size() == 3 && padding.size() == 3 && std::ranges::min(stride) > 0,
              "max_unpool3d: expected 3 positive strides and 3 paddings, got ", stride, " and ",
              padding);
  return unpool("max_unpool3d", self, indices, 3, output_size, MemoryFormat::Contiguous);
}

}  // namespace at
