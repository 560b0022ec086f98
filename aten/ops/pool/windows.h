// The shape rules of pooling: which inputs each output looks at.
#pragma once

#include "aten/cpu/pool/window.h"
#include "aten/tensor.h"

namespace at::ops {

// Each list has one entry for all spatial dims, or one for each. No stride means the kernel's size.
struct SlidingWindow {
  IntArrayRef kernel_size;
  IntArrayRef stride;
  IntArrayRef padding;
  IntArrayRef dilation;
  bool ceil_mode;
};

// `self` has `rank` spatial dims after its channels, and perhaps a batch before them.
cpu::Windows sliding_windows(const char* op, const Tensor& self, int64_t rank,
                             const SlidingWindow& window);
cpu::Windows adaptive_windows(const char* op, const Tensor& self, int64_t rank,
                              IntArrayRef output_size);

DimVector pooled_sizes(const Tensor& self, const cpu::Windows& windows);

// Throws unless `tensor` is shaped like the result of the pooling.
void check_pooled_sizes(const char* op, const Tensor& tensor, const Tensor& self,
                        const cpu::Windows& windows);

}  // namespace at::ops
