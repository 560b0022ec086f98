// The sizes that products are cut by: this CPU's caches, and arithmetic for even blocks.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdint>

namespace at::cpu::detail {

inline constexpr int64_t kCacheLineBytes = 64;

// The floors are the smallest caches of any CPU with AVX2, and stand in where sysconf gives 0.
template <typename T>
int64_t level1_elements() {
  static const int64_t bytes = std::max<int64_t>(sysconf(_SC_LEVEL1_DCACHE_SIZE), 32 << 10);
  return bytes / int64_t{sizeof(T)};
}

template <typename T>
int64_t level2_elements() {
  static const int64_t bytes = std::max<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), 256 << 10);
  return bytes / int64_t{sizeof(T)};
}

constexpr int64_t divide_up(int64_t value, int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

// `unit` is a power of two.
constexpr int64_t round_up(int64_t value, int64_t unit) { return (value + unit - 1) & -unit; }

// The size of blocks that cut `total` evenly: at most `limit`, but for rounding up to `unit`.
constexpr int64_t even_block(int64_t total, int64_t limit, int64_t unit) {
  if (total <= limit) return total;
  return round_up(divide_up(total, divide_up(total, limit)), unit);
}

}  // namespace at::cpu::detail
