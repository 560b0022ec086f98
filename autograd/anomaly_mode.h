// Makes a backward pass throw as soon as a step produces a NaN, and name that step. The mode holds
// for all threads, and slows them down.
//
//   { torch::autograd::DetectAnomalyGuard detect; loss.backward(); }
#pragma once

#include <cstddef>

#include "autograd/node.h"

namespace torch::autograd {

struct AnomalyMode {
  static bool is_enabled();
  static bool should_check_nan();
  static void set_enabled(bool enabled, bool check_nan = true);
};

// Guards may overlap in any order: the mode ends with the last of them.
class DetectAnomalyGuard {
 public:
  DetectAnomalyGuard(bool check_nan = true);
  DetectAnomalyGuard(const DetectAnomalyGuard&) = delete;
  DetectAnomalyGuard& operator=(const DetectAnomalyGuard&) = delete;
  ~DetectAnomalyGuard();

 private:
  bool previous_check_nan_ = AnomalyMode::should_check_nan();
};

namespace detail {
void check_for_nan(const Node& node, size_t output, const at::Tensor& grad);
}  // namespace detail

}  // namespace torch::autograd
