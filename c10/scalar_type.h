// Element types: their names, sizes, categories and promotion. The complex ones have names only;
// no tensor can have them.
//
//   promoteTypes(kLong, kHalf);  // kHalf
#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <type_traits>

#include "c10/half.h"
#include "c10/macros.h"

// Calls `_(C++ type, ScalarType name)` for every type that a tensor can have.
#define C10_FOR_EACH_SCALAR_TYPE(_) \
  _(uint8_t, Byte)                  \
  _(int8_t, Char)                   \
  _(int16_t, Short)                 \
  _(int32_t, Int)                   \
  _(int64_t, Long)                  \
  _(::c10::Half, Half)              \
  _(float, Float)                   \
  _(double, Double)                 \
  _(bool, Bool)                     \
  _(::c10::BFloat16, BFloat16)

namespace c10 {

// The numbers are libtorch's, and stand in its files.
enum class ScalarType : int8_t {
  Byte = 0,
  Char = 1,
  Short = 2,
  Int = 3,
  Long = 4,
  Half = 5,
  Float = 6,
  Double = 7,
  ComplexFloat = 9,
  ComplexDouble = 10,
  Bool = 11,
  BFloat16 = 15,
  Undefined = 16,
};

template <typename T>
struct CppTypeToScalarType;

#define C10_DEFINE_SCALAR_TYPE(type, name)                \
  inline constexpr ScalarType k##name = ScalarType::name; \
  template <>                                             \
  struct CppTypeToScalarType<type> : std::integral_constant<ScalarType, ScalarType::name> {};
C10_FOR_EACH_SCALAR_TYPE(C10_DEFINE_SCALAR_TYPE)
#undef C10_DEFINE_SCALAR_TYPE

inline constexpr ScalarType kComplexFloat = ScalarType::ComplexFloat;
inline constexpr ScalarType kComplexDouble = ScalarType::ComplexDouble;

constexpr size_t elementSize(ScalarType type) {
  constexpr uint8_t kSizes[] = {1, 1, 2, 4, 8, 2, 4, 8, 0, 8, 16, 1, 0, 0, 0, 2};
  const auto index = static_cast<uint8_t>(type);
  return index < sizeof kSizes ? kSizes[index] : 0;
}

constexpr bool isReducedFloatingType(ScalarType type) { return type == kHalf || type == kBFloat16; }

constexpr bool isFloatingType(ScalarType type) {
  return type == kFloat || type == kDouble || isReducedFloatingType(type);
}

constexpr bool isIntegralType(ScalarType type, bool includeBool) {
  return (type >= kByte && type <= kLong) || (includeBool && type == kBool);
}

constexpr bool isComplexType(ScalarType type) {
  return type == kComplexFloat || type == kComplexDouble;
}

constexpr bool isSignedType(ScalarType type) { return type != kByte && type != kBool; }

// Whether a result of type `from` may be written to a tensor of type `to`: its category (bool,
// integer, floating) must not drop.
constexpr bool canCast(ScalarType from, ScalarType to) {
  return !(isFloatingType(from) && !isFloatingType(to)) && !(from != kBool && to == kBool);
}

ScalarType promoteTypes(ScalarType a, ScalarType b);

// "Float", "Long", ...
const char* toString(ScalarType type);
std::ostream& operator<<(std::ostream& stream, ScalarType type);

namespace detail {

template <typename T>
inline constexpr ScalarType scalar_type_of = CppTypeToScalarType<std::remove_const_t<T>>::value;

[[noreturn]] void fail_unsupported_type(ScalarType type);

// Calls `visit.template operator()<T>()` with the C++ type of `type`.
template <typename Visitor>
decltype(auto) visit_type(ScalarType type, const Visitor& visit) {
  switch (type) {
#define C10_VISIT_SCALAR_TYPE(cpp_type, name) \
  case ScalarType::name:                      \
    return visit.template operator()<cpp_type>();
    C10_FOR_EACH_SCALAR_TYPE(C10_VISIT_SCALAR_TYPE)
#undef C10_VISIT_SCALAR_TYPE
    default:
      fail_unsupported_type(type);
  }
}

// Converts one element as a copy between tensors does.
template <typename To, typename From>
constexpr To convert_element(From value) {
  if constexpr (is_reduced_floating_point_v<From>) {
    return convert_element<To>(static_cast<float>(value));
  } else if constexpr (is_reduced_floating_point_v<To>) {
    return To(static_cast<float>(value));
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> &&
                       !std::is_same_v<To, bool>) {
    // C++ leaves values out of range undefined. This gives what x86 does, on every machine.
    using Wide =
        std::conditional_t<std::is_same_v<To, int64_t> || std::is_unsigned_v<To>, int64_t, int32_t>;
    constexpr Wide kLowest = std::numeric_limits<Wide>::min();
    const bool fits = value >= static_cast<From>(kLowest) && value < -static_cast<From>(kLowest);
    return static_cast<To>(fits ? static_cast<Wide>(value) : kLowest);
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace detail
}  // namespace c10
