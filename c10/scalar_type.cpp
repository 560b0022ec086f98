#include "c10/scalar_type.h"

#include "c10/error.h"

namespace c10 {

ScalarType promoteTypes(ScalarType a, ScalarType b) {
  if (a == b) return a;
  if (a == ScalarType::Undefined || b == ScalarType::Undefined) return ScalarType::Undefined;
  if (isComplexType(a) || isComplexType(b)) detail::fail_unsupported_type(isComplexType(a) ? a : b);
  if (a == kBool || b == kBool) return a == kBool ? b : a;
  if (isFloatingType(a) != isFloatingType(b)) return isFloatingType(a) ? a : b;
  if (elementSize(a) != elementSize(b)) return elementSize(a) > elementSize(b) ? a : b;
  // Neither holds the other: Half with BFloat16, or Byte with Char.
  return isFloatingType(a) ? kFloat : kShort;
}

const char* toString(ScalarType type) {
  switch (type) {
#define C10_NAME_SCALAR_TYPE(cpp_type, name) \
  case ScalarType::name:                     \
    return #name;
    C10_FOR_EACH_SCALAR_TYPE(C10_NAME_SCALAR_TYPE)
    C10_NAME_SCALAR_TYPE(void, ComplexFloat)
    C10_NAME_SCALAR_TYPE(void, ComplexDouble)
    C10_NAME_SCALAR_TYPE(void, Undefined)
#undef C10_NAME_SCALAR_TYPE
  }
  return "UNKNOWN_SCALAR";
}

std::ostream& operator<<(std::ostream& stream, ScalarType type) { return stream << toString(type); }

void detail::fail_unsupported_type(ScalarType type) {
  C10_THROW_ERROR(NotImplementedError, "tensors of dtype ", type, " are not implemented");
}

}  // namespace c10
