// What gather and the scatter operators share: an index that names one element of one dim for each
// of its own elements.
#pragma once

#include <cstdint>

#include "aten/ops/index/slices.h"

namespace at::ops {

// Checks a scatter's arguments, and sends `src` to the elements of `self` that the index names.
class Scatter {
 public:
  // `src` has the dtype of `self`. `dim` has been wrapped.
  Scatter(const Output& out, const Tensor& self, int64_t dim, const Tensor& index,
          const Tensor& src);

  // A tensor with the elements of `self`, for the two calls below, which record nothing.
  Tensor start() const;
  void combine_into(const Tensor& result, Combine how) const;
  // Overwrites the elements that the index names.
  void fill(const Tensor& result, const Scalar& value) const;

 private:
  const Output& out_;
  const Tensor& self_;
  int64_t dim_;
  // Both have the same sizes and at least one dim, or are undefined if the index is empty.
  Tensor rows_;
  Tensor values_;
};

}  // namespace at::ops
