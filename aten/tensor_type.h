// What the old spelling Tensor::type() returns: a device and a dtype. Prefer options().
//
//   x.type().scalarType();  x.toBackend(at::Backend::CPU);
#pragma once

#include <ostream>
#include <string>

#include "c10/tensor_base.h"

namespace at {

enum class Backend { CPU, CUDA };

class DeprecatedTypeProperties {
 public:
  explicit DeprecatedTypeProperties(const TensorBase& tensor)
      : options_(tensor.options()), name_(tensor.toString()) {}

  ScalarType scalarType() const { return options_.dtype().toScalarType(); }
  DeviceType device_type() const { return options_.device().type(); }
  bool is_cuda() const { return device_type() == kCUDA; }
  Backend backend() const { return is_cuda() ? Backend::CUDA : Backend::CPU; }
  const std::string& toString() const { return name_; }
  TensorOptions options() const { return options_; }
  operator TensorOptions() const { return options_; }

  bool operator==(const DeprecatedTypeProperties& other) const { return name_ == other.name_; }

  friend std::ostream& operator<<(std::ostream& stream, const DeprecatedTypeProperties& type) {
    return stream << type.name_;
  }

 private:
  TensorOptions options_;
  std::string name_;
};

}  // namespace at
