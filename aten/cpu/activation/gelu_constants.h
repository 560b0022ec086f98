// The numbers in GELU's formulas, which its kernels and its second derivative share.
#pragma once

#include <numbers>

namespace at::cpu::gelu_constants {

// The standard normal density at 0.
inline constexpr double kPeakDensity = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

// The approximation is x (1 + tanh(kLinear x + kCubic x^3)) / 2.
inline constexpr double kLinear = 2 * kPeakDensity;
inline constexpr double kCubic = 0.044715 * kLinear;

}  // namespace at::cpu::gelu_constants
