// Which devices exist, and the switches that programs set for them. Taper's results always repeat,
// so the switches change nothing; they only keep what they were set to.
//
//   at::globalContext().setDeterministicAlgorithms(true, /*warn_only=*/false);
#pragma once

#include <atomic>
#include <cstddef>

#include "c10/device.h"
#include "c10/error.h"

namespace at {

inline size_t getNumGPUs() { return 0; }
inline bool hasCUDA() { return getNumGPUs() > 0; }
inline bool hasMPS() { return false; }
inline bool hasXPU() { return false; }

class Context {
 public:
  static bool hasCUDA() { return at::hasCUDA(); }

  bool benchmarkCuDNN() const { return benchmark_cudnn_; }
  void setBenchmarkCuDNN(bool enabled) { benchmark_cudnn_ = enabled; }
  bool deterministicCuDNN() const { return deterministic_cudnn_; }
  void setDeterministicCuDNN(bool enabled) { deterministic_cudnn_ = enabled; }
  bool deterministicAlgorithms() const { return deterministic_algorithms_; }
  bool deterministicAlgorithmsWarnOnly() const { return warn_only_; }
  void setDeterministicAlgorithms(bool enabled, bool warn_only) {
    deterministic_algorithms_ = enabled;
    warn_only_ = warn_only;
  }

 private:
  std::atomic<bool> benchmark_cudnn_{false};
  std::atomic<bool> deterministic_cudnn_{false};
  std::atomic<bool> deterministic_algorithms_{false};
  std::atomic<bool> warn_only_{false};
};

inline Context& globalContext() {
  static constinit Context context;
  return context;
}

}  // namespace at
