// Equality, order and closeness.

#include "aten/generated/compare_ops.h"

namespace at {
namespace {

using Relation = void (*)(const Tensor& out, const Tensor& self, const Tensor& other);

Tensor relate(const ops::Output& out, Relation kernel, const Tensor& self, const Tensor& other) {
  Tensor result = ops::pointwise(out, ops::Dtypes::kToBool, kernel, self, other);
  // In place, the answer is stored as numbers, and libtorch links those to `other` too.
  if (out.is_in_place() && self.is_floating_point() && ops::needs_grad(other)) {
    result = result.to(self.scalar_type());
    const auto zero = [](const Tensor& grad) { return at::zeros_like(grad); };
    ops::record("CompareBackward", result, ops::wrt(self, zero), ops::wrt(other, zero));
  }
  return result;
}

Tensor close_elements(const char* op, const Tensor& self, const Tensor& other, double rtol,
                      double atol, bool equal_nan) {
  ops::check_same_dtype(op, self, other);
  TORCH_CHECK(rtol >= 0, op, ": rtol must be greater than or equal to zero, but got ", rtol);
  TORCH_CHECK(atol >= 0, op, ": atol must be greater than or equal to zero, but got ", atol);
  const ops::Output out(op);
  // The kernel computes in floating point, where large integers that differ can meet.
  if (rtol == 0 && atol == 0 && !self.is_floating_point()) return ops::eq(out, self, other);
  return ops::pointwise(out, ops::Dtypes::kToBool, kernels::isclose, self, other, rtol, atol,
                        equal_nan);
}

}  // namespace

Tensor ops::eq(const Output& out, const Tensor& self, const Tensor& other) {
  return relate(out, kernels::eq, self, other);
}

Tensor ops::ne(const Output& out, const Tensor& self, const Tensor& other) {
  return relate(out, kernels::ne, self, other);
}

Tensor ops::lt(const Output& out, const Tensor& self, const Tensor& other) {
  return relate(out, kernels::lt, self, other);
}

Tensor ops::le(const Output& out, const Tensor& self, const Tensor& other) {
  return relate(out, kernels::le, self, other);
}

Tensor ops::gt(const Output& out, const Tensor& self, const Tensor& other) {
  return relate(out, kernels::gt, self, other);
}

Tensor ops::ge(const Output& out, const Tensor& self, const Tensor& other) {
  return relate(out, kernels::ge, self, other);
}

bool ops::equal(const Tensor& self, const Tensor& other) {
  return self.sizes() == other.sizes() && kernels::all_true(ops::eq(Output("equal"), self, other));
}

Tensor ops::isclose(const Tensor& self, const Tensor& other, double rtol, double atol,
                    bool equal_nan) {
  return close_elements("isclose", self, other, rtol, atol, equal_nan);
}

bool ops::allclose(const Tensor& self, const Tensor& other, double rtol, double atol,
                   bool equal_nan) {
  return kernels::all_true(close_elements("allclose", self, other, rtol, atol, equal_nan));
}

bool ops::is_nonzero(const Tensor& self) {
  TORCH_CHECK(self.numel() == 1, "is_nonzero: Boolean value of Tensor with ",
              self.numel() == 0 ? "no values" : "more than one value", " is ambiguous; sizes are ",
              self.sizes());
  return self.item().toBool();
}

}  // namespace at
