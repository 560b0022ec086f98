// The LU decomposition, and the inverse and the determinant that follow from it.

#include <algorithm>

#include "aten/generated/linalg_ops.h"
#include "aten/ops/linalg/matrices.h"
#include "aten/ops/matmul/matrix_sizes.h"

namespace at {
namespace {

struct PackedLu {
  Tensor lu;
  Tensor pivots;
  ops::FactorFailure first_zero;
};

PackedLu factor(const Tensor& a) {
  const int64_t steps = std::min(a.size(-2), a.size(-1));
  const Tensor lu = ops::column_major_copy(a, a.sizes(), a.scalar_type());
  const Tensor pivots = ops::allocate(ops::batch_of(ops::batch_sizes(a), steps), kInt);
  return {lu, pivots, {kernels::factor_lu_in_place(lu, pivots), a}};
}

// P, where A = P L U. The pivots are in range.
Tensor permutation(const Tensor& pivots, int64_t rows, ScalarType dtype) {
  const IntArrayRef batch = pivots.sizes().slice(0, pivots.dim() - 1);
  Tensor matrices = at::zeros(ops::batch_of(batch, {rows, rows}), dtype);
  matrices.diagonal(0, -2, -1).fill_(1);
  kernels::swap_columns(matrices, pivots.contiguous());
  return matrices;
}

Tensor lu_backward(const Tensor& grad, const Tensor& lu, const Tensor& pivots) {
  const auto [p, l, u] = at::lu_unpack(lu, pivots);
  const int64_t side = l.size(-1);
  const Tensor l_square = l.slice(-2, 0, side);
  const Tensor u_square = u.slice(-1, 0, side);
  const auto undo_l = [&](const Tensor& x) {
    return at::linalg_solve_triangular(l_square.mT(), x, /*upper=*/true);
  };
  const auto undo_u = [&](const Tensor& x) {
    return at::linalg_solve_triangular(u_square.mT(), x, /*upper=*/false, /*left=*/false);
  };
  // Each product reads only its own triangle of the gradient that it is given.
  const auto of_square = [&](const Tensor& grad_l, const Tensor& grad_u) {
    return undo_u(
        undo_l(l_square.mT().matmul(grad_l).tril(-1) + grad_u.matmul(u_square.mT()).triu()));
  };

  // Beyond the leading square, a wide matrix is L times the rest of U, and a tall one is the rest
  // of L times U.
  const Tensor square = grad.slice(-2, 0, side).slice(-1, 0, side);
  if (lu.size(-1) > side) {
    const Tensor rest = undo_l(grad.slice(-1, side));
    const Tensor grad_l = square - rest.matmul(u.slice(-1, side).mT());
    return p.matmul(at::cat({of_square(grad_l, square), rest}, -1));
  }
  const Tensor rest = undo_u(grad.slice(-2, side));
  const Tensor grad_u = square - l.slice(-2, side).mT().matmul(rest);
  return p.matmul(at::cat({of_square(square, grad_u), rest}, -2));
}

// As in libtorch, a singular matrix larger than 1 by 1 gets a zero gradient.
Tensor det_backward(const Tensor& grad, const Tensor& a, const Tensor& det) {
  const auto per_matrix = [](const Tensor& values) { return values.unsqueeze(-1).unsqueeze(-1); };
  if (a.size(-1) == 1) return per_matrix(grad);
  const Tensor invertible =
      at::where(per_matrix(det.eq(0)), at::eye(a.size(-1), a.scalar_type()), a);
  return per_matrix(grad * det) * at::linalg_inv(invertible).mT();
}

}  // namespace

std::tuple<Tensor, Tensor> ops::linalg_lu_factor(const Tensor& A, bool pivot) {
  check_matrices("linalg_lu_factor", "A", A);
  TORCH_CHECK(pivot || A.numel() == 0,
              "linalg_lu_factor: LU without pivoting is not implemented on the CPU");
  const auto [lu, pivots, first_zero] = factor(A);
  TORCH_CHECK(first_zero.position == 0, "linalg_lu_factor: ", first_zero.matrix, "U[",
              first_zero.position, ",", first_zero.position,
              "] is zero, so the matrix is singular");
  record("LinalgLuFactorExBackward0", lu, wrt(A, save(kResult, pivots), lu_backward));
  return {lu, pivots};
}

std::tuple<Tensor, Tensor, Tensor> ops::lu_unpack(const Tensor& LU_data, const Tensor& LU_pivots,
                                                  bool unpack_data, bool unpack_pivots) {
  TORCH_CHECK(LU_data.dim() >= 2, "lu_unpack: LU_data must have at least 2 dims, got sizes ",
              LU_data.sizes());
  const ScalarType dtype = LU_data.scalar_type();
  const int64_t rows = LU_data.size(-2);
  const int64_t side = std::min(rows, LU_data.size(-1));
  Tensor p = allocate({0}, dtype);
  if (unpack_pivots) {
    const DimVector sizes = batch_of(batch_sizes(LU_data), side);
    TORCH_CHECK(LU_pivots.scalar_type() == kInt && LU_pivots.sizes() == IntArrayRef(sizes),
                "lu_unpack: LU_pivots must be an Int tensor of sizes ", IntArrayRef(sizes),
                ", got ", LU_pivots.scalar_type(), " and ", LU_pivots.sizes());
    TORCH_CHECK(!LU_pivots.lt(1).logical_or(LU_pivots.gt(rows)).any().item<bool>(),
                "lu_unpack: LU_pivots must be between 1 and ", rows);
    p = permutation(LU_pivots, rows, dtype);
  }
  if (!unpack_data) return {p, allocate({0}, dtype), allocate({0}, dtype)};
  const Tensor l = LU_data.slice(-1, 0, side).tril(-1) + at::eye(rows, side, dtype);
  return {p, l.contiguous(), LU_data.slice(-2, 0, side).triu().contiguous()};
}

Tensor ops::linalg_inv(const Tensor& A) {
  check_square_matrices("linalg_inv", "A", A);
  const auto [lu, pivots, first_zero] = factor(A);
  TORCH_CHECK_LINALG(first_zero.position == 0, "linalg_inv: ", first_zero.matrix,
                     "the diagonal element ", first_zero.position,
                     " is zero, so the matrix is singular");
  // The inverse is inv(U) inv(L) P', and a row-major P is a column-major P'.
  Tensor result = permutation(pivots, A.size(-1), A.scalar_type()).mT().detach();
  kernels::solve_triangular_in_place(result, lu, /*upper=*/false, /*left=*/true,
                                     /*unitriangular=*/true);
  kernels::solve_triangular_in_place(result, lu, /*upper=*/true, /*left=*/true,
                                     /*unitriangular=*/false);
  record("LinalgInvExBackward0", result,
         wrt(A, save(kResult), [](const Tensor& grad, const Tensor& inverse) {
           return inverse.mT().matmul(grad.matmul(inverse.mT())).neg();
         }));
  return result;
}

Tensor ops::inverse(const Tensor& self) { return ops::linalg_inv(self); }

Tensor ops::linalg_det(const Tensor& A) {
  check_square_matrices("linalg_det", "A", A);
  const PackedLu packed = factor(A);
  Tensor result = allocate(batch_sizes(A), A.scalar_type());
  kernels::lu_determinant(result, packed.lu, packed.pivots);
  record("LinalgDetBackward0", result, wrt(A, save(A, kResult), det_backward));
  return result;
}

Tensor ops::det(const Tensor& self) { return ops::linalg_det(self); }

}  // namespace at
