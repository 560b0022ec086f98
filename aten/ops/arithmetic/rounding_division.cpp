// Quotients rounded to whole numbers, and their remainders.

#include <optional>
#include <string_view>

#include "aten/generated/compare_ops.h"
#include "aten/ops/arithmetic/operands.h"

namespace at {
namespace {

using Kernel = void (*)(const Tensor& out, const Tensor& self, const Tensor& other);

void check_divisor(const char* op, const Tensor& self, const Tensor& other) {
  const ScalarType dtype = ops::compute_dtype(op, ops::Dtypes::kNoBool, {&self, &other});
  if (isFloatingType(dtype) || self.numel() == 0) return;
  TORCH_CHECK(kernels::all_true(other.to(dtype) != 0), op,
              ": ZeroDivisionError: the divisor has a zero of type ", dtype);
}

Tensor rounded_quotient(const ops::Output& out, Kernel kernel, const Tensor& self,
                        const Tensor& other) {
  check_divisor(out.name(), self, other);
  return ops::scale_by(out, ops::Dtypes::kNoBool, kernel, self, other);
}

Tensor remainder_of(const ops::Output& out, const char* node, Kernel kernel,
                    std::string_view rounding, const Tensor& self, const Tensor& other) {
  check_divisor(out.name(), self, other);
  Tensor result = ops::pointwise(out, ops::Dtypes::kNoBool, kernel, self, other);
  // `rounding` is a literal, which outlives the call.
  const auto for_divisor = [rounding](const Tensor& grad, const Tensor& x, const Tensor& y) {
    return -grad * x.div(y, rounding);
  };
  ops::record(node, result, ops::wrt(self, ops::kPassGrad),
              ops::wrt(other, ops::save(self, other), for_divisor));
  return result;
}

}  // namespace

Tensor ops::div(const Output& out, const Tensor& self, const Tensor& other,
                std::optional<std::string_view> rounding_mode) {
  if (!rounding_mode) return ops::div(out, self, other);
  const bool is_floor = rounding_mode == "floor";
  TORCH_CHECK(is_floor || rounding_mode == "trunc", out.name(),
              ": expected rounding_mode to be one of None, 'trunc', or 'floor' but found '",
              *rounding_mode, "'");
  Tensor result =
      rounded_quotient(out, is_floor ? kernels::floor_divide : kernels::trunc_divide, self, other);
  const auto zero = [](const Tensor& grad) { return at::zeros_like(grad); };
  record(node_name(other, "DivBackward2", "DivBackward3"), result, wrt(self, zero),
         wrt(other, zero));
  return result;
}

Tensor ops::floor_divide(const Output& out, const Tensor& self, const Tensor& other) {
  Tensor result = rounded_quotient(out, kernels::floor_divide, self, other);
  record_missing_derivative("floor_divide", {result}, {self, other});
  return result;
}

Tensor ops::remainder(const Output& out, const Tensor& self, const Tensor& other) {
  return remainder_of(out, node_name(other, "RemainderBackward1", "RemainderBackward0"),
                      kernels::remainder, "floor", self, other);
}

Tensor ops::fmod(const Output& out, const Tensor& self, const Tensor& other) {
  return remainder_of(out, node_name(other, "FmodBackward1", "FmodBackward0"), kernels::fmod,
                      "trunc", self, other);
}

}  // namespace at
