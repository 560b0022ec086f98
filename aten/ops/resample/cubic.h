// Keys's cubic convolution, with libtorch's coefficient.
#pragma once

#include <array>

namespace at::ops {

// The weights of the four inputs around a point that lies `fraction` past the second. T is a number
// or a Tensor.
template <typename T>
std::array<T, 4> cubic_weights(const T& fraction) {
  constexpr float kA = -0.75F;
  const auto near = [](const T& x) -> T { return (x * (kA + 2) - (kA + 3)) * x * x + 1; };
  const auto far = [](const T& x) -> T { return ((x * kA - 5 * kA) * x + 8 * kA) * x - 4 * kA; };
  return {far(fraction + 1), near(fraction), near(1 - fraction), far(2 - fraction)};
}

}  // namespace at::ops
