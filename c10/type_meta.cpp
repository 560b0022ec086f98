#include "c10/type_meta.h"

#include <atomic>

namespace caffe2 {

std::string_view TypeMeta::name() const {
  using enum c10::ScalarType;
  switch (type_) {
    case Byte:
      return "unsigned char";
    case Char:
      return "signed char";
    case Short:
      return "short int";
    case Int:
      return "int";
    case Long:
      return "long int";
    case Half:
      return "c10::Half";
    case Float:
      return "float";
    case Double:
      return "double";
    case ComplexFloat:
      return "c10::complex<float>";
    case ComplexDouble:
      return "c10::complex<double>";
    case Bool:
      return "bool";
    case BFloat16:
      return "c10::BFloat16";
    case Undefined:
      break;
  }
  return "nullptr (uninitialized)";
}

std::ostream& operator<<(std::ostream& stream, TypeMeta meta) { return stream << meta.name(); }

}  // namespace caffe2

namespace c10 {
namespace {

constinit std::atomic<ScalarType> g_default_dtype{kFloat};

}  // namespace

void set_default_dtype(caffe2::TypeMeta dtype) { g_default_dtype = dtype.toScalarType(); }

caffe2::TypeMeta get_default_dtype() { return scalarTypeToTypeMeta(g_default_dtype); }

ScalarType get_default_dtype_as_scalartype() { return g_default_dtype; }

}  // namespace c10
