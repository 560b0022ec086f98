// The product and the sum of some integers, in 64 bits.
//
//   c10::multiply_integers(tensor.sizes());
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>

namespace c10 {

template <typename Integers>
int64_t multiply_integers(const Integers& integers) {
  return std::accumulate(integers.begin(), integers.end(), int64_t{1}, std::multiplies<>());
}

template <typename Integers>
int64_t sum_integers(const Integers& integers) {
  return std::accumulate(integers.begin(), integers.end(), int64_t{0});
}

}  // namespace c10
