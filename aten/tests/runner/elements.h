// A flat array of any dtype, in plain memory. The runner builds inputs and reads results through
// these, so that it relies on none of the operators that it tests.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "c10/scalar_type.h"

namespace at::cases {

using c10::ScalarType;
using Sizes = std::vector<int64_t>;

struct Elements {
  ScalarType dtype = c10::kDouble;
  std::string bytes;

  // These convert as a copy between tensors does.
  static Elements of(const std::vector<double>& reals, ScalarType dtype = c10::kDouble);
  static Elements of(const std::vector<int64_t>& integers, ScalarType dtype = c10::kLong);
  std::vector<double> reals() const;
  std::vector<int64_t> integers() const;

  int64_t size() const { return static_cast<int64_t>(bytes.size() / c10::elementSize(dtype)); }
  bool is_real() const { return c10::isFloatingType(dtype); }
  bool operator==(const Elements& other) const = default;
};

int64_t product(const Sizes& sizes);
Sizes contiguous_strides(const Sizes& sizes);

// Where each element of a strided tensor lies, in row-major order.
Sizes positions(const Sizes& sizes, const Sizes& strides, int64_t offset);
Elements gather(ScalarType dtype, const void* data, const Sizes& positions);

// "[2, 3]", and "[1.5, nan, ...]" for the first `limit` elements.
std::string to_text(const Sizes& sizes);
std::string to_text(const Elements& elements, int64_t limit);

}  // namespace at::cases
