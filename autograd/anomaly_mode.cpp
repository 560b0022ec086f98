#include "autograd/anomaly_mode.h"

#include <atomic>

#include "c10/warning.h"

namespace torch::autograd {
namespace {

constinit std::atomic<bool> g_is_enabled{false};
constinit std::atomic<bool> g_checks_nan{true};
constinit std::atomic<int> g_guard_count{0};

}  // namespace

bool AnomalyMode::is_enabled() { return g_is_enabled; }

bool AnomalyMode::should_check_nan() { return g_checks_nan; }

void AnomalyMode::set_enabled(bool enabled, bool check_nan) {
  g_is_enabled = enabled;
  g_checks_nan = check_nan;
}

DetectAnomalyGuard::DetectAnomalyGuard(bool check_nan) {
  TORCH_WARN_ONCE("Anomaly detection slows backward passes down. Use it only for debugging.");
  ++g_guard_count;
  AnomalyMode::set_enabled(true, check_nan);
}

DetectAnomalyGuard::~DetectAnomalyGuard() {
  AnomalyMode::set_enabled(--g_guard_count > 0, previous_check_nan_);
}

void detail::check_for_nan(const Node& node, size_t output, const at::Tensor& grad) {
  if (!AnomalyMode::should_check_nan()) return;
  const at::Tensor values = grad.is_sparse() ? grad._values() : grad;
  TORCH_CHECK(!values.isnan().any().item<bool>(), "Function '", node.name(),
              "' returned nan values in its ", output, "th output.");
}

}  // namespace torch::autograd
