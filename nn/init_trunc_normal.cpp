// trunc_normal_, by rejection. Every round draws a whole tensor of candidates, however few elements
// still need one: that is what makes a seed give Python's values.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "c10/error.h"
#include "c10/function_ref.h"
#include "c10/grad_mode.h"
#include "nn/init.h"

namespace torch::nn::init {
namespace {

// Candidates are normal if more than this share of them falls into [a, b], and otherwise uniform.
constexpr double kLeastShareForNormalCandidates = 0.3;
constexpr int kMaxRounds = 100'000;

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

// `draw` fills its argument with candidates, and returns the mask of those that it rejects.
// Returns false if some element found no candidate.
bool fill_by_rejection(const Tensor& tensor, function_ref<Tensor(const Tensor&)> draw) {
  Tensor is_pending = draw(tensor);
  const Tensor candidates = at::empty_like(tensor);
  for (int round = 0; is_pending.any().item<bool>(); ++round) {
    if (round == kMaxRounds) return false;
    const Tensor is_rejected = draw(candidates);
    tensor.copy_(at::where(is_pending, candidates, tensor));
    is_pending = is_pending.logical_and(is_rejected);
  }
  return true;
}

}  // namespace

Tensor trunc_normal_(Tensor tensor, double mean, double std, double a, double b,
                     const std::optional<Generator>& generator) {
  TORCH_CHECK(std > 0 && std::isfinite(std) && std::isfinite(mean),
              "trunc_normal_: mean must be finite, and std finite and positive, got mean=", mean,
              " and std=", std);
  TORCH_CHECK(a <= b, "trunc_normal_: a must not exceed b, got a=", a, " and b=", b);
  const NoGradGuard no_grad;

  const auto draw_normal = [&](const Tensor& candidates) {
    candidates.normal_(mean, std, generator);
    return candidates.lt(a).logical_or(candidates.gt(b));
  };
  // A uniform candidate is kept with a probability of its density over the highest in [a, b].
  const double peak = (std::clamp(mean, a, b) - mean) / std;
  const auto draw_uniform = [&](const Tensor& candidates) {
    const Tensor z = (candidates.uniform_(a, b, generator) - mean) / std;
    const Tensor log_density_ratio = z * z * -0.5 + peak * peak / 2;
    return at::empty_like(candidates).uniform_(0, 1, generator).log().gt(log_density_ratio);
  };

  const double share = normal_cdf((b - mean) / std) - normal_cdf((a - mean) / std);
  const bool is_filled = share > kLeastShareForNormalCandidates
                             ? fill_by_rejection(tensor, draw_normal)
                             : fill_by_rejection(tensor, draw_uniform);
  TORCH_CHECK(is_filled, "trunc_normal_: nearly every draw from [", a, ", ", b,
              "] is rejected for mean=", mean, " and std=", std, "; narrow the interval");
  return tensor;
}

}  // namespace torch::nn::init
