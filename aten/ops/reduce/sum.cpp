// Sums, means and counts.

#include "aten/generated/reduce_ops.h"
#include "aten/ops/reduce/accumulation.h"
#include "aten/ops/reduce/reduced_dims.h"

namespace at {
namespace {

using cpu::Finish;
using cpu::Fold;
using ops::ReducedDims;

Tensor sum_as(const char* node, const Tensor& self, const ReducedDims& dims,
              std::optional<ScalarType> dtype) {
  const ScalarType type = ops::accumulated_dtype(self, dtype);
  const auto total = [&](const Tensor& terms) { return ops::fold(terms, dims, type, Fold::kSum); };
  // Even counting a reference shows in the time of a small sum.
  Tensor result = type == self.scalar_type() ? total(self) : total(ops::rounded_to(self, type));
  if (ops::needs_grad(self)) {
    ops::record(node, result,
                ops::wrt(self, [dims](const Tensor& grad) { return dims.spread(grad); }));
  }
  return result;
}

Tensor mean_as(const char* node, const Tensor& self, const ReducedDims& dims,
               std::optional<ScalarType> dtype) {
  const ScalarType type = dtype.value_or(self.scalar_type());
  TORCH_CHECK(isFloatingType(type), "mean: could not infer output dtype. The ",
              dtype ? "optional" : "input", " dtype must be a floating point dtype, got ", type);
  const auto count = static_cast<double>(dims.count());
  // libtorch takes a half mean in float32, without rounding the elements first.
  const ScalarType read_as = isReducedFloatingType(type) ? kFloat : type;
  Tensor result =
      ops::fold(ops::rounded_to(self, read_as), dims, type, Fold::kSum, Finish::kDivide, count);
  if (ops::needs_grad(self)) {
    ops::record(node, result, ops::wrt(self, [dims, count](const Tensor& grad) {
                  return dims.spread(grad / count);
                }));
  }
  return result;
}

// libtorch keeps uint8, for programs older than its bool.
Tensor test_nonzero(const Tensor& self, const ReducedDims& dims, Finish finish) {
  const Tensor result = ops::fold(self, dims, kBool, Fold::kCountNonzero, finish);
  return self.scalar_type() == kByte ? result.to(kByte) : result;
}

// Here alone, an empty list of dims reduces none.
ReducedDims listed_dims(const char* op, const Tensor& self, OptionalIntArrayRef dim, bool keepdim) {
  if (dim.has_value() && dim->empty()) return ReducedDims::down_to(op, self, self.sizes());
  return {op, self, dim, keepdim};
}

}  // namespace

Tensor ops::sum(const Tensor& self, std::optional<ScalarType> dtype) {
  return sum_as("SumBackward0", self, {"sum", self}, dtype);
}

Tensor ops::sum(const Tensor& self, OptionalIntArrayRef dim, bool keepdim,
                std::optional<ScalarType> dtype) {
  return sum_as("SumBackward1", self, {"sum", self, dim, keepdim}, dtype);
}

Tensor ops::sum_to_size(const Tensor& self, IntArrayRef size) {
  // To no dims, libtorch always sums, which widens integers.
  if (self.sizes() == size && !size.empty()) return self;
  return sum_as("SumBackward1", self, ReducedDims::down_to("sum_to_size", self, size), {});
}

Tensor ops::mean(const Tensor& self, std::optional<ScalarType> dtype) {
  return mean_as("MeanBackward0", self, {"mean", self}, dtype);
}

Tensor ops::mean(const Tensor& self, OptionalIntArrayRef dim, bool keepdim,
                 std::optional<ScalarType> dtype) {
  return mean_as("MeanBackward1", self, {"mean", self, dim, keepdim}, dtype);
}

Tensor ops::trace(const Tensor& self) {
  TORCH_CHECK(self.dim() == 2, "trace: expected a matrix, but got a tensor of sizes ",
              self.sizes());
  if (self.scalar_type() == kBool) fail_dtype("trace", kBool);
  return self.diagonal().sum();
}

Tensor ops::count_nonzero(const Tensor& self, IntArrayRef dim) {
  return fold(self, {"count_nonzero", self, OptionalIntArrayRef(dim), false}, kLong,
              Fold::kCountNonzero);
}

Tensor ops::count_nonzero(const Tensor& self, std::optional<int64_t> dim) {
  return fold(self, {"count_nonzero", self, dim, false}, kLong, Fold::kCountNonzero);
}

Tensor ops::all(const Tensor& self) {
  return test_nonzero(self, {"all", self}, Finish::kEqualsCount);
}

Tensor ops::all(const Tensor& self, int64_t dim, bool keepdim) {
  return test_nonzero(self, {"all", self, std::optional(dim), keepdim}, Finish::kEqualsCount);
}

Tensor ops::all(const Tensor& self, OptionalIntArrayRef dim, bool keepdim) {
  return test_nonzero(self, listed_dims("all", self, dim, keepdim), Finish::kEqualsCount);
}

Tensor ops::any(const Tensor& self) { return test_nonzero(self, {"any", self}, Finish::kNone); }

Tensor ops::any(const Tensor& self, int64_t dim, bool keepdim) {
  return test_nonzero(self, {"any", self, std::optional(dim), keepdim}, Finish::kNone);
}

Tensor ops::any(const Tensor& self, OptionalIntArrayRef dim, bool keepdim) {
  return test_nonzero(self, listed_dims("any", self, dim, keepdim), Finish::kNone);
}

}  // namespace at
