// Addition, subtraction, multiplication and true division.

#include "aten/ops/arithmetic/operands.h"
#include "aten/ops/sparse/hooks.h"

namespace at {
namespace {

void check_alpha(const char* op, const Scalar& alpha, const Tensor& self, const Tensor& other) {
  if (alpha.isIntegral() && alpha.equal(1)) return;
  const ScalarType dtype = at::result_type(self, other);
  TORCH_CHECK(!alpha.isBoolean() || dtype == kBool, op,
              ": Boolean alpha only supported for Boolean results, not ", dtype);
  TORCH_CHECK(!alpha.isFloatingPoint() || isFloatingType(dtype), op,
              ": For integral input tensors, argument alpha must not be a floating point number, "
              "got ",
              alpha);
  ops::check_fits(op, alpha, dtype);
}

Tensor add_scaled(const ops::Output& out, const char* node, const Tensor& self, const Tensor& other,
                  const Scalar& alpha) {
  using ops::wrt;
  const ops::SparseHooks* const sparse = ops::sparse_hooks(self, other);
  Tensor result = sparse != nullptr
                      ? sparse->add(out, self, other, alpha)
                      : ops::pointwise(out, ops::Dtypes::kAny, kernels::add, self, other, alpha);
  ops::record(node, result, wrt(self, ops::kPassGrad), wrt(other, [alpha](const Tensor& grad) {
                return alpha.equal(1) ? grad : grad * alpha;
              }));
  return result;
}

}  // namespace

Tensor ops::add(const Output& out, const Tensor& self, const Tensor& other, const Scalar& alpha) {
  check_alpha(out.name(), alpha, self, other);
  // Bools add as integers, in which true and a negative multiple of true could cancel.
  const bool are_bools = self.scalar_type() == kBool && other.scalar_type() == kBool;
  return add_scaled(out, node_name(other, "AddBackward0", "AddBackward1"), self, other,
                    are_bools ? Scalar(alpha.toBool()) : alpha);
}

Tensor ops::sub(const Output& out, const Tensor& self, const Tensor& other, const Scalar& alpha) {
  TORCH_CHECK(self.scalar_type() != kBool && other.scalar_type() != kBool, out.name(),
              ": Subtraction with a bool tensor is not supported. Use `^`, `~` or logical_not().");
  check_alpha(out.name(), alpha, self, other);
  return add_scaled(out, node_name(other, "SubBackward0", "SubBackward1"), self, other, -alpha);
}

Tensor ops::rsub(const Output& out, const Tensor& self, const Tensor& other, const Scalar& alpha) {
  return ops::sub(out, other, self, alpha);  // NOLINT(readability-suspicious-call-argument)
}

Tensor ops::mul(const Output& out, const Tensor& self, const Tensor& other) {
  Tensor result;
  if (const SparseHooks* sparse = sparse_hooks(self, other)) {
    result = sparse->scale(out, self, other, Scaling::kMultiply);
  } else if (out.is_in_place() && is_number(other)) {
    // libtorch's mul_ alone rounds a number to the dtype of a half tensor.
    result = pointwise(out, Dtypes::kAny, kernels::mul, self, other);
  } else {
    result = scale_by(out, Dtypes::kAny, kernels::mul, self, other);
  }
  const auto times = [](const Tensor& grad, const Tensor& factor) { return grad * factor; };
  record(node_name(other, "MulBackward0", "MulBackward1"), result, wrt(self, save(other), times),
         wrt(other, save(self), times));
  return result;
}

Tensor ops::div(const Output& out, const Tensor& self, const Tensor& other) {
  const SparseHooks* const sparse = sparse_hooks(self, other);
  Tensor result = sparse != nullptr ? sparse->scale(out, self, other, Scaling::kDivide)
                                    : scale_by(out, Dtypes::kToFloat, kernels::div, self, other);
  record(node_name(other, "DivBackward0", "DivBackward1"), result,
         wrt(self, save(other), [](const Tensor& grad, const Tensor& y) { return grad / y; }),
         wrt(other, save(self, other), [](const Tensor& grad, const Tensor& x, const Tensor& y) {
           return grad * (x / y / y) * -1;
         }));
  return result;
}

}  // namespace at
