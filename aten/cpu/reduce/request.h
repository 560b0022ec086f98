// What an operator asks of the reduction kernels.
#pragma once

#include <cstdint>

namespace at::cpu {

// Bit d is set if dim d is reduced.
using DimMask = uint64_t;

enum class Fold : uint8_t {
  kSum,
  kProduct,
  kCountNonzero,
  kSumMagnitudes,
  kSumSquares,
  // These two subtract each output's centre from its elements.
  kSumDeviations,
  kSumSquaredDeviations,
};

// The last step, which comes before a total is rounded to the output's dtype.
enum class Finish : uint8_t {
  kNone,
  kDivide,
  kDivideAndRoot,
  // Whether the total is the number of elements that went into it.
  kEqualsCount,
};

enum class Extreme : bool { kMin, kMax };

struct FoldRequest {
  DimMask dims;
  Fold fold = Fold::kSum;
  Finish finish = Finish::kNone;
  double divisor = 1;
};

}  // namespace at::cpu
