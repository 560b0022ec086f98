#include "c10/scalar.h"

#include <cmath>
#include <limits>
#include <stdexcept>

#include "c10/error.h"
#include "c10/type_meta.h"

namespace c10 {

bool Scalar::fits(ScalarType type) const {
  return detail::visit_type(type, [this]<typename T>() {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_same_v<T, bool>) {
      return true;
    } else if constexpr (!std::is_integral_v<T>) {
      const auto value = wrap_to<double>();
      return !std::isfinite(value) || std::abs(value) <= static_cast<double>(Limits::max());
    } else if (isFloatingPoint()) {
      return real_ >= static_cast<double>(Limits::min()) &&
             real_ <= static_cast<double>(Limits::max());
    } else {
      // Negative integers wrap into an unsigned type, so that `bytes + -1` subtracts one.
      const int64_t lowest = std::is_signed_v<T> ? Limits::min() : -int64_t{Limits::max()};
      return integer_ >= lowest && integer_ <= Limits::max();
    }
  });
}

void Scalar::fail_overflow(ScalarType type) const {
  throw std::runtime_error(str("value cannot be converted to type ", scalarTypeToTypeMeta(type),
                               " without overflow: ", *this));
}

void Scalar::fail_overflow(size_t integer_bytes, bool is_signed) const {
  throw std::runtime_error(str("value cannot be converted to type ", is_signed ? "int" : "uint",
                               8 * integer_bytes, "_t without overflow: ", *this));
}

Scalar Scalar::operator-() const {
  TORCH_CHECK(!isBoolean(), "a boolean Scalar cannot be negated");
  if (isFloatingPoint()) return -real_;
  return -static_cast<uint64_t>(integer_);
}

std::ostream& operator<<(std::ostream& stream, const Scalar& scalar) {
  if (scalar.isFloatingPoint()) return stream << scalar.toDouble();
  if (scalar.isBoolean()) return stream << (scalar.toBool() ? "true" : "false");
  return stream << scalar.toLong();
}

}  // namespace c10
