// The 16-bit floating-point types: Half (IEEE binary16) and BFloat16 (the top half of a float).
// Both compute in float and round to nearest, ties to even.
//
//   c10::Half h = 0.1f;  // 0.0999756
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <ostream>
#include <type_traits>

namespace c10 {
namespace detail {

struct HalfFormat {
  static constexpr int kFractionBits = 10;

  static constexpr uint16_t encode(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t sign = (bits >> 16) & 0x8000;
    const uint32_t magnitude = bits & 0x7fffffff;
    uint32_t encoded = 0;
    if (magnitude > 0x7f800000) {
      encoded = 0x7e00;
    } else if (magnitude >= std::bit_cast<uint32_t>(65536.0F)) {
      encoded = 0x7c00;
    } else if (magnitude < std::bit_cast<uint32_t>(0x1p-14F)) {
      // Floats near 0.5 are 2^-24 apart, as subnormal halves are, so the addition does the
      // rounding.
      encoded = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x7ff;
    } else {
      const uint32_t rebiased = magnitude - ((127 - 15) << 23);
      encoded = (rebiased + 0xfff + ((rebiased >> 13) & 1)) >> 13;
    }
    return static_cast<uint16_t>(sign | encoded);
  }

  static constexpr float decode(uint16_t bits) {
    const uint32_t sign = (bits & 0x8000U) << 16;
    const uint32_t magnitude = bits & 0x7fffU;
    uint32_t decoded = 0;
    if (magnitude >= 0x7c00) {
      decoded = (magnitude << 13) | 0x7f800000;
    } else if (magnitude < 0x400) {
      decoded = std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    } else {
      decoded = (magnitude << 13) + ((127 - 15) << 23);
    }
    return std::bit_cast<float>(sign | decoded);
  }
};

struct BFloat16Format {
  static constexpr int kFractionBits = 7;

  static constexpr uint16_t encode(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    if ((bits & 0x7fffffff) > 0x7f800000) return 0x7fc0;
    return static_cast<uint16_t>((bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
  }

  static constexpr float decode(uint16_t bits) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits) << 16);
  }
};

template <typename Format>
struct Float16 {
  struct from_bits_t {};
  static constexpr from_bits_t from_bits() { return {}; }

  Float16() = default;
  constexpr Float16(float value) : x(Format::encode(value)) {}
  constexpr Float16(uint16_t bits, from_bits_t /*tag*/) : x(bits) {}
  constexpr operator float() const { return Format::decode(x); }

  constexpr Float16 operator-() const { return -static_cast<float>(*this); }

  // Two of a kind give that kind. Mixed operands convert to float instead.
  template <std::same_as<Float16> T>
  constexpr T operator+(T other) const {
    return static_cast<float>(*this) + static_cast<float>(other);
  }
  template <std::same_as<Float16> T>
  constexpr T operator-(T other) const {
    return static_cast<float>(*this) - static_cast<float>(other);
  }
  template <std::same_as<Float16> T>
  constexpr T operator*(T other) const {
    return static_cast<float>(*this) * static_cast<float>(other);
  }
  template <std::same_as<Float16> T>
  constexpr T operator/(T other) const {
    return static_cast<float>(*this) / static_cast<float>(other);
  }

  constexpr Float16& operator+=(Float16 other) { return *this = *this + other; }
  constexpr Float16& operator-=(Float16 other) { return *this = *this - other; }
  constexpr Float16& operator*=(Float16 other) { return *this = *this * other; }
  constexpr Float16& operator/=(Float16 other) { return *this = *this / other; }

  friend std::ostream& operator<<(std::ostream& stream, Float16 value) {
    return stream << static_cast<float>(value);
  }

  uint16_t x;
};

}  // namespace detail

using Half = detail::Float16<detail::HalfFormat>;
using BFloat16 = detail::Float16<detail::BFloat16Format>;

template <typename T>
inline constexpr bool is_reduced_floating_point_v =
    std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

}  // namespace c10

template <typename Format>
class std::numeric_limits<c10::detail::Float16<Format>> {
  using T = c10::detail::Float16<Format>;
  static constexpr int kFraction = Format::kFractionBits;
  static constexpr int kBias = (1 << (14 - kFraction)) - 1;
  static constexpr int kInfinity = (2 * kBias + 1) << kFraction;
  static constexpr T from(int bits) { return T(static_cast<uint16_t>(bits), T::from_bits()); }

 public:
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
  static constexpr bool is_exact = false;
  static constexpr bool has_infinity = true;
  static constexpr bool has_quiet_NaN = true;
  static constexpr int radix = 2;
  static constexpr int digits = kFraction + 1;
  static constexpr int min_exponent = 2 - kBias;
  static constexpr int max_exponent = kBias + 1;

  static constexpr T min() { return from(1 << kFraction); }
  static constexpr T max() { return from(kInfinity - 1); }
  static constexpr T lowest() { return -max(); }
  static constexpr T epsilon() { return from((kBias - kFraction) << kFraction); }
  static constexpr T denorm_min() { return from(1); }
  static constexpr T infinity() { return from(kInfinity); }
  static constexpr T quiet_NaN() { return from(kInfinity | 1 << (kFraction - 1)); }
};
