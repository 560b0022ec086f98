// The cross product of 3-vectors.

#include <algorithm>

#include "aten/generated/linalg_ops.h"
#include "c10/warning.h"

namespace at {

Tensor ops::linalg_cross(const Tensor& self, const Tensor& other, int64_t dim) {
  TORCH_CHECK(self.dim() == other.dim(),
              "linalg_cross: inputs must have the same number of dims, got sizes ", self.sizes(),
              " and ", other.sizes());
  TORCH_CHECK(self.size(dim) == 3 && other.size(dim) == 3, "linalg_cross: dim ", dim,
              " must have length 3, got sizes ", self.sizes(), " and ", other.sizes());
  broadcast_sizes("linalg_cross", self.sizes(), other.sizes());
  check_same_dtype("linalg_cross", self, other);
  if (self.scalar_type() == kBool) fail_dtype("linalg_cross", kBool);
  const auto component = [&](int64_t i, int64_t j) {
    return (self.select(dim, i) * other.select(dim, j)) -
           (self.select(dim, j) * other.select(dim, i));
  };
  return at::stack({component(1, 2), component(2, 0), component(0, 1)}, dim).contiguous();
}

Tensor ops::cross(const Tensor& self, const Tensor& other, std::optional<int64_t> dim) {
  if (dim) return ops::linalg_cross(self, other, *dim);
  const IntArrayRef sizes = self.sizes();
  const int64_t first = std::ranges::find(sizes, 3) - sizes.begin();
  TORCH_CHECK(first < self.dim(), "cross: no dim of size 3 in sizes ", self.sizes());
  if (first != self.dim() - 1) {
    TORCH_WARN_ONCE(
        "cross: without `dim`, the first dim of size 3 is used, which is deprecated. Pass `dim`, "
        "or use linalg_cross.");
  }
  return ops::linalg_cross(self, other, first);
}

}  // namespace at
