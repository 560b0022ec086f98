// A sort key and an index in one word. No two words are equal, so an unstable vector sort gives the
// stable order. A word is a positive, normal double: those order as their bits do, and every SIMD
// target has a minimum and a maximum for them.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace at::cpu {

using PackedKey = double;

// The key's bits, and below them those of the index.
inline constexpr int kPackedBits = 62;
inline constexpr int kFloatIndexBits = kPackedBits - 32;
inline constexpr uint64_t kSmallestNormal = uint64_t{1} << 52;

inline PackedKey pack(uint64_t bits) { return std::bit_cast<PackedKey>(bits + kSmallestNormal); }
inline uint64_t unpack(PackedKey word) { return std::bit_cast<uint64_t>(word) - kSmallestNormal; }

// How many words past its result pack_floats may overwrite.
inline constexpr size_t kPackSlack = 16;

// Packs values[begin, end), and keeps the words below `bound`. Returns their number.
size_t pack_floats(const float* values, size_t begin, size_t end, bool descending, PackedKey bound,
                   PackedKey* out);

void sort_packed(PackedKey* words, size_t count);

}  // namespace at::cpu
