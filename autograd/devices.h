// What programs ask before they choose a device. Taper computes on the CPU only, so no other is
// available, and moving a tensor to one throws.
//
//   torch::Device device = torch::cuda::is_available() ? torch::kCUDA : torch::kCPU;
#pragma once

#include <cstdint>

#include "aten/context.h"

namespace torch {
namespace cuda {

inline c10::DeviceIndex device_count() { return static_cast<c10::DeviceIndex>(at::getNumGPUs()); }
inline bool is_available() { return device_count() > 0; }
inline bool cudnn_is_available() { return is_available(); }

// These seed every GPU that there is.
inline void manual_seed(uint64_t /*seed*/) {}
inline void manual_seed_all(uint64_t /*seed*/) {}

inline void synchronize(int64_t /*device_index*/ = -1) {
  TORCH_CHECK(is_available(), "synchronize: No CUDA GPUs are available");
}

}  // namespace cuda

namespace mps {
inline bool is_available() { return at::hasMPS(); }
}  // namespace mps

namespace xpu {
inline bool is_available() { return at::hasXPU(); }
}  // namespace xpu

}  // namespace torch
