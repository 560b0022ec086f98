// What the random kernels draw from. There is no locking: a generator owns one and guards it.
#pragma once

#include <cstdint>
#include <optional>

#include "aten/cpu/random/mt19937.h"

namespace at::cpu {

struct RandomStream {
  explicit RandomStream(uint64_t first_seed) : seed(first_seed), engine(seeded_mt19937(seed)) {}

  uint64_t seed;
  Mt19937 engine;
  // Normal samples come in pairs. This is the second of a pair whose first has been used.
  std::optional<double> spare_normal;
};

// A sample is first + draw % count.
struct IntegerRange {
  int64_t first;
  // 0 stands for 2^64.
  uint64_t count;
  // Whether a draw has 64 bits, not 32.
  bool is_wide;
};

}  // namespace at::cpu
