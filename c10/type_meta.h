// caffe2::TypeMeta, which Tensor::dtype() returns, and the default dtype. A TypeMeta is a
// ScalarType that prints as its C++ name.
//
//   tensor.dtype() == torch::kFloat;  tensor.dtype().name();  // "float"
#pragma once

#include <cstddef>
#include <ostream>
#include <string_view>

#include "c10/scalar_type.h"

namespace caffe2 {

class TypeMeta {
 public:
  constexpr TypeMeta() = default;

  static constexpr TypeMeta fromScalarType(c10::ScalarType type) {
    TypeMeta meta;
    meta.type_ = type;
    return meta;
  }

  template <typename T>
  static constexpr TypeMeta Make() {
    return fromScalarType(c10::detail::scalar_type_of<T>);
  }

  template <typename T>
  constexpr bool Match() const {
    return *this == Make<T>();
  }

  constexpr c10::ScalarType toScalarType() const { return type_; }
  constexpr size_t itemsize() const { return c10::elementSize(type_); }
  std::string_view name() const;

  constexpr bool operator==(const TypeMeta& other) const = default;
  constexpr bool operator==(c10::ScalarType type) const { return type_ == type; }

 private:
  c10::ScalarType type_ = c10::ScalarType::Undefined;
};

std::ostream& operator<<(std::ostream& stream, TypeMeta meta);

}  // namespace caffe2

namespace c10 {

constexpr caffe2::TypeMeta scalarTypeToTypeMeta(ScalarType type) {
  return caffe2::TypeMeta::fromScalarType(type);
}

constexpr ScalarType typeMetaToScalarType(caffe2::TypeMeta meta) { return meta.toScalarType(); }

// The dtype of floating-point results that nothing else decides, on all threads. Float at first.
void set_default_dtype(caffe2::TypeMeta dtype);
caffe2::TypeMeta get_default_dtype();
ScalarType get_default_dtype_as_scalartype();

}  // namespace c10
