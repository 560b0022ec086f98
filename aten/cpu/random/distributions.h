// Samples that consume the engine exactly as libtorch does, so that a seed gives its numbers:
// normal and exponential samples to rounding, uniform and Bernoulli ones bit for bit.
// Callers check the parameters.
//
//   fill_uniform(engine, weights, count, -bound, bound);
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "aten/cpu/random/mt19937.h"

namespace at::cpu {

// Uniform in [0, 1).
inline float draw_unit_float(Mt19937& engine) {
  return static_cast<float>(draw32(engine) & 0xffffffU) * 0x1p-24F;
}

inline double draw_unit_double(Mt19937& engine) {
  return static_cast<double>(draw64(engine) & 0x1fffffffffffffU) * 0x1p-53;
}

// A standard normal sample. They come in pairs, and `spare` keeps the second for the next call.
// Whoever seeds the engine resets `spare`.
double draw_normal(Mt19937& engine, std::optional<double>& spare);

// Uniform in [from, to): a sample that rounds up to `to` becomes `from`. Like libtorch, this scales
// and shifts with a fused multiply-add where the processor has one.
void fill_uniform(Mt19937& engine, float* out, size_t count, float from, float to);
void fill_uniform(Mt19937& engine, double* out, size_t count, double from, double to);

inline constexpr size_t kNormalBlock = 16;

// Fewer than kNormalBlock samples come from draw_normal. More are made in blocks, without `spare`.
void fill_normal(Mt19937& engine, std::optional<double>& spare, float* out, size_t count,
                 double mean, double stddev);
void fill_normal(Mt19937& engine, std::optional<double>& spare, double* out, size_t count,
                 double mean, double stddev);

void fill_exponential(Mt19937& engine, double* out, size_t count, double rate);

// Writes 1 where draw_unit_double would be below `probability`, which is in [0, 1], and 0
// elsewhere.
void fill_bernoulli(Mt19937& engine, uint8_t* out, size_t count, double probability);
void fill_bernoulli(Mt19937& engine, float* out, size_t count, double probability);
void fill_bernoulli(Mt19937& engine, double* out, size_t count, double probability);

}  // namespace at::cpu
