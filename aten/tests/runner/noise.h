// The random stream that recipes and digests read. aten/tests/harness/noise.py is its twin.
#pragma once

#include <cstdint>

namespace at::cases {

// SplitMix64, with a prime period.
constexpr uint64_t noise_bits(int64_t position) {
  uint64_t bits = (static_cast<uint64_t>(position) % 131071 + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// In [0, 1).
constexpr double noise_uniform(int64_t position) {
  return static_cast<double>(noise_bits(position) >> 11) * 0x1p-53;
}

// Below 2^24.
constexpr int64_t noise_pick(int64_t position) {
  return static_cast<int64_t>(noise_bits(position) & 0xFFFFFF);
}

}  // namespace at::cases
