// Compares one of Taper's results with libtorch's.
#pragma once

#include <string>

#include "aten/tests/runner/case.h"

namespace at::cases {

// Thrown at the first thing that is wrong with a case.
struct Difference {
  std::string kind;  // The same for differences that probably have one cause.
  std::string detail;
};

// A real element may differ by factor * unit(dtype) * (|expected| + floor). The floor allows for
// cancellation: it is the result's typical magnitude, and at least 1.
struct Tolerance {
  // With 0, the bits must be equal, except among NaNs.
  double factor = 1;
  // Drops the floor.
  bool relative = false;
  // Stands in for the result's dtype if it is coarser.
  ScalarType precision = c10::kDouble;
};

ScalarType coarser(ScalarType a, ScalarType b);

// `got` has all its values. These throw a Difference whose kind begins with `what`.
void compare_values(const std::string& what, const Answer& got, const Answer& want,
                    const Tolerance& tolerance);
// Strides, which do not count in dims of size 1, and aliasing.
void compare_placement(const std::string& what, const Answer& got, const Answer& want);

}  // namespace at::cases
