// The Mersenne Twister that libtorch's CPU generator uses, with a vectorised refill.
// Single draws and bulk draws take from one stream, and may be mixed. There is no locking.
//
//   Mt19937 engine = seeded_mt19937(42);
//   const uint32_t word = draw32(engine);
#pragma once

#include <cstddef>
#include <cstdint>

namespace at::cpu {

// Copying the struct saves the state.
struct Mt19937 {
  static constexpr size_t kWords = 624;
  static constexpr size_t kScratchWords = 16;

  // The state, then scratch space for twist().
  uint32_t words[kWords + kScratchWords];
  // The index of the next word to temper; kWords when all have been used.
  size_t position;
};

// Only the low 32 bits of the seed count, as in libtorch.
constexpr Mt19937 seeded_mt19937(uint64_t seed) {
  Mt19937 engine{.words = {static_cast<uint32_t>(seed)}, .position = Mt19937::kWords};
  for (uint32_t i = 1; i < Mt19937::kWords; ++i) {
    const uint32_t previous = engine.words[i - 1];
    engine.words[i] = 1812433253U * (previous ^ (previous >> 30)) + i;
  }
  return engine;
}

// Replaces all words by their successors, and rewinds the position.
void twist(Mt19937& engine);

inline uint32_t draw32(Mt19937& engine) {
  if (engine.position == Mt19937::kWords) twist(engine);
  uint32_t word = engine.words[engine.position++];
  word ^= word >> 11;
  word ^= (word << 7) & 0x9d2c5680U;
  word ^= (word << 15) & 0xefc60000U;
  return word ^ (word >> 18);
}

inline uint64_t draw64(Mt19937& engine) {
  const uint64_t first = draw32(engine);
  return first << 32 | draw32(engine);
}

// Writes what `count` calls of draw32 would return.
void fill_words(Mt19937& engine, uint32_t* out, size_t count);

}  // namespace at::cpu
