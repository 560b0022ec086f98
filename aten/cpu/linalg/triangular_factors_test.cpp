// Triangular solves, LU and Cholesky: each result is multiplied back and compared with the input.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

#include "aten/cpu/gemm/gemm.h"
#include "aten/cpu/linalg/cholesky.h"
#include "aten/cpu/linalg/lu.h"
#include "aten/cpu/linalg/triangular_solve.h"

namespace at::cpu {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

// Column-major.
struct Matrix {
  int64_t rows;
  int64_t cols;
  std::vector<double> values = std::vector<double>(rows * cols);

  MatrixView<double> view() { return {values.data(), 1, rows}; }
  [[nodiscard]] MatrixView<const double> in() const { return {values.data(), 1, rows}; }
};

// A matrix of element(row, col).
Matrix tabulate(int64_t rows, int64_t cols, const auto& element) {
  Matrix matrix{rows, cols};
  for (int64_t col = 0; col < cols; ++col) {
    for (int64_t row = 0; row < rows; ++row) matrix.view()(row, col) = element(row, col);
  }
  return matrix;
}

Matrix multiply(const Matrix& a, const Matrix& b) {
  Matrix c{a.rows, b.cols};
  gemm<double>({a.rows, b.cols, a.cols, a.in(), b.in(), c.view()});
  return c;
}

class TriangularFactors : public testing::Test {
 protected:
  static constexpr int kCases = 100;

  int64_t size() { return static_cast<int64_t>(random_() % (5U << (random_() % 7))); }
  double uniform() { return std::uniform_real_distribution<double>(-1, 1)(random_); }

  // Small elements off the diagonal keep it well conditioned.
  Matrix random_triangle(int64_t n, Triangle triangle) {
    return tabulate(n, n, [&](int64_t row, int64_t col) {
      if (row == col) return triangle.unit_diagonal ? 1 : 2 + uniform();
      return (row < col) == triangle.upper ? uniform() / std::sqrt(n) : 0;
    });
  }

 private:
  std::mt19937 random_{11};
};

TEST_F(TriangularFactors, SolveReadsOnlyItsTriangle) {
  for (int i = 0; i < kCases; ++i) {
    const Triangle triangle{i % 2 == 0, i % 4 < 2};
    const int64_t n = size();
    const Matrix a = random_triangle(n, triangle);
    const Matrix stored = tabulate(n, n, [&](int64_t row, int64_t col) {
      const bool read = row == col ? !triangle.unit_diagonal : (row < col) == triangle.upper;
      return read ? a.in()(row, col) : NAN;
    });
    const Matrix x = tabulate(n, size(), [&](int64_t, int64_t) { return uniform(); });
    Matrix b = multiply(a, x);
    solve_triangular(triangle, n, b.cols, stored.in(), b.view());
    ASSERT_THAT(b.values, Pointwise(DoubleNear(1e-11), x.values)) << n << " x " << b.cols;
  }
}

TEST_F(TriangularFactors, LuPivotsOnTheLargestElement) {
  for (int i = 0; i < kCases; ++i) {
    const int64_t m = size();
    const int64_t n = size();
    const int64_t steps = std::min(m, n);
    Matrix a = tabulate(m, n, [&](int64_t, int64_t) { return uniform(); });
    Matrix packed = a;
    std::vector<int32_t> pivots(steps);
    ASSERT_EQ(factor_lu(m, n, packed.view(), pivots.data()), 0);
    const Matrix l = tabulate(m, steps, [&](int64_t row, int64_t col) {
      return row > col ? packed.in()(row, col) : static_cast<double>(row == col);
    });
    const Matrix u = tabulate(
        steps, n, [&](int64_t row, int64_t col) { return row <= col ? packed.in()(row, col) : 0; });
    for (int64_t col = 0; col < n; ++col) {
      for (int64_t row = 0; row < steps; ++row) {
        std::swap(a.view()(row, col), a.view()(pivots[row] - 1, col));
      }
    }
    ASSERT_THAT(l.values, testing::Each(DoubleNear(0, 1))) << m << " x " << n;
    ASSERT_THAT(multiply(l, u).values, Pointwise(DoubleNear(1e-11), a.values)) << m << " x " << n;
  }
}

TEST_F(TriangularFactors, CholeskyRecoversTheFactor) {
  for (int i = 0; i < kCases; ++i) {
    const int64_t n = size();
    const Matrix l = random_triangle(n, {false, false});
    const Matrix full =
        multiply(l, tabulate(n, n, [&](int64_t i, int64_t j) { return l.in()(j, i); }));
    Matrix a = tabulate(n, n, [&](int64_t i, int64_t j) { return i >= j ? full.in()(i, j) : NAN; });
    ASSERT_EQ(factor_cholesky(n, a.view()), 0);
    ASSERT_THAT(a.values, Pointwise(DoubleNear(1e-11), l.values)) << n;
  }
}

TEST_F(TriangularFactors, FailuresSayWhere) {
  Matrix singular{3, 3, {1, 2, 4, 2, 4, 8, 0, 1, 0}};
  std::vector<int32_t> pivots(3);
  EXPECT_EQ(factor_lu(3, 3, singular.view(), pivots.data()), 2);
  Matrix indefinite{3, 3, {1, 0, 0, 0, 1, 2, 0, 2, 1}};
  EXPECT_EQ(factor_cholesky(3, indefinite.view()), 3);
}

}  // namespace
}  // namespace at::cpu
