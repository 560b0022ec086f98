// Max pooling, and putting values back where the maxima were. An index counts within one channel.

#include <algorithm>

#include "aten/generated/pool_ops.h"
#include "aten/ops/pool/windows.h"

namespace at {
namespace {

enum class Indices : bool { kIfNeeded, kAlways };

MemoryFormat format_of(const Tensor& self, int64_t rank) {
  return self.dim() == rank + 2 ? self.suggest_memory_format() : MemoryFormat::Contiguous;
}

// Sizes {batch, channels, positions}. Outside channels-last, samples count as more channels.
Tensor as_planes(const Tensor& tensor, int64_t rank, MemoryFormat format) {
  const Tensor planes = tensor.flatten(-rank);
  return format == MemoryFormat::Contiguous ? planes.flatten(0, -2).unsqueeze(0) : planes;
}

Tensor spread_to_maxima(const Tensor& grad, const Tensor& indices, IntArrayRef sizes, int64_t rank,
                        MemoryFormat format) {
  Tensor result = ops::allocate(sizes, grad.scalar_type(), format).zero_();
  result.flatten(-rank).scatter_add_(-1, indices.flatten(-rank), grad.flatten(-rank));
  return result;
}

std::tuple<Tensor, Tensor> max_pool(const char* op, const char* node, const Tensor& self,
                                    cpu::Windows windows, Indices wanted) {
  if (self.scalar_type() == kBool) ops::fail_dtype(op, kBool);
  const int64_t rank = std::ssize(windows);
  const MemoryFormat format = format_of(self, rank);
  const DimVector sizes = ops::pooled_sizes(self, windows);
  Tensor values = ops::allocate(sizes, self.scalar_type(), format);
  // The kernel compares integers as doubles, so their exact values are fetched by index.
  const bool is_long = self.scalar_type() == kLong;
  const bool has_indices = wanted == Indices::kAlways || is_long || ops::needs_grad(self);
  const Tensor indices = has_indices ? ops::allocate(sizes, kLong, format) : Tensor();

  DimVector volume(3 - rank, 1);
  volume.append(self.sizes().end() - rank, self.sizes().end());
  windows.insert(windows.begin(), 3 - rank, {{0, 1, 1, 1}});
  kernels::max_pool_planes(as_planes(values, rank, format),
                           has_indices ? as_planes(indices, rank, format) : Tensor(),
                           as_planes(self.detach(), rank, format), volume, windows);
  if (is_long) values.flatten(-rank).copy_(self.flatten(-rank).gather(-1, indices.flatten(-rank)));
  ops::record(node, values,
              ops::wrt(self, ops::save(indices),
                       [sizes = DimVector(self.sizes()), rank, format](const Tensor& grad,
                                                                       const Tensor& maxima) {
                         return spread_to_maxima(grad, maxima, sizes, rank, format);
                       }));
  return {std::move(values), indices};
}

std::tuple<Tensor, Tensor> sliding_max(const char* op, const Tensor& self, int64_t rank,
                                       const ops::SlidingWindow& window, Indices wanted) {
  return max_pool(op, rank == 3 ? "MaxPool3DWithIndicesBackward0" : "MaxPool2DWithIndicesBackward0",
                  self, ops::sliding_windows(op, self, rank, window), wanted);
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

std::tuple<Tensor, Tensor> ops::adaptive_max_pool2d(const Tensor& self, IntArrayRef output_size) {
  constexpr const char* kOp = "adaptive_max_pool2d";
  check_floating(kOp, self);
  return max_pool(kOp, "AdaptiveMaxPool2DBackward0", self,
                  adaptive_windows(kOp, self, 2, output_size), Indices::kAlways);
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
  return spread_to_maxima(grad_output, indices, self.sizes(), 2, format_of(self, 2));
}

Tensor ops::max_unpool2d(const Tensor& self, const Tensor& indices, IntArrayRef output_size) {
  constexpr const char* kOp = "max_unpool2d";
  check_floating(kOp, self);
  TORCH_CHECK((self.dim() == 3 || self.dim() == 4) && std::ranges::min(self.sizes().slice(1)) > 0,
              kOp, ": expected 3 or 4 dims, of which only the first may be empty, got sizes ",
              self.sizes());
  TORCH_CHECK(indices.scalar_type() == kLong && indices.sizes() == self.sizes(), kOp,
              ": expected Long indices of sizes ", self.sizes(), ", got ", indices.toString(),
              indices.sizes());
  TORCH_CHECK(output_size.size() == 2, kOp, ": output_size needs 2 entries, got ", output_size);
  DimVector sizes(self.sizes().slice(0, self.dim() - 2));
  sizes.append(output_size.begin(), output_size.end());
  Tensor result = allocate(sizes, self.scalar_type(), format_of(self, 2)).zero_();
  result.flatten(-2).scatter_(-1, indices.flatten(-2), self.flatten(-2));
  return result;
}

}  // namespace at
