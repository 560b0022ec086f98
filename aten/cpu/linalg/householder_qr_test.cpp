#include "aten/cpu/linalg/householder_qr.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

namespace at::cpu {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

template <typename T>
struct Factors {
  std::vector<T> q, r;
};

template <typename T>
Factors<T> factor(int64_t m, int64_t n, const std::vector<T>& rows, int64_t inner) {
  Factors<T> f{std::vector<T>(m * inner, NAN), std::vector<T>(inner * n, NAN)};
  householder_qr<T>(m, n, {rows.data(), n, 1}, inner, f.q.data(), f.r.data());
  return f;
}

// Checks that Q is orthonormal, R is upper triangular, and their product is A.
template <typename T>
void check_factors(int64_t m, int64_t n, const std::vector<T>& a, int64_t inner, double scale) {
  SCOPED_TRACE(testing::Message() << m << " x " << n << ", inner " << inner << ", scale " << scale);
  const auto [q, r] = factor(m, n, a, inner);
  const double tolerance = 20 * std::numeric_limits<T>::epsilon() * std::sqrt(m + n);
  for (int64_t j = 0; j < inner; ++j) {
    for (int64_t i = 0; i <= j; ++i) {
      double sum = 0;
      for (int64_t l = 0; l < m; ++l) sum += double{q[(i * m) + l]} * q[(j * m) + l];
      ASSERT_NEAR(sum, i == j ? 1 : 0, tolerance);
    }
  }
  for (int64_t j = 0; j < n; ++j) {
    std::vector<double> column(m);
    for (int64_t l = 0; l < inner; ++l) {
      const double weight = r[(j * inner) + l];
      ASSERT_TRUE(l <= j || weight == 0);
      for (int64_t i = 0; i < m; ++i) column[i] += q[(l * m) + i] * weight;
    }
    for (int64_t i = 0; i < m; ++i) ASSERT_NEAR(column[i], a[(i * n) + j], tolerance * scale);
  }
}

template <typename T>
void check_random(int64_t m, int64_t n, std::mt19937& random, double scale = 1) {
  std::normal_distribution<double> normal(0, scale);
  std::vector<T> a(m * n);
  for (T& value : a) value = static_cast<T>(normal(random));
  check_factors(m, n, a, std::min(m, n), scale);
  if (m > n) check_factors(m, n, a, m, scale);
}

TEST(HouseholderQr, FactorsRandomMatrices) {
  std::mt19937 random(7);
  const auto size = [&] { return static_cast<int64_t>(random() % (4U << (random() % 6))); };
  for (int i = 0; i < 150; ++i) {
    check_random<float>(size(), size(), random);
    check_random<double>(size(), size(), random);
  }
  check_random<float>(530, 517, random);
  check_random<double>(70, 900, random);
}

TEST(HouseholderQr, SurvivesSquaresThatOverflowOrUnderflow) {
  std::mt19937 random(8);
  for (const double scale : {1e-30, 1e30}) check_random<float>(40, 20, random, scale);
  for (const double scale : {1e-200, 1e200}) check_random<double>(40, 20, random, scale);
}

TEST(HouseholderQr, FactorsMatricesOfLowRank) {
  for (const float value : {0.0F, 1.0F}) {
    check_factors(50, 40, std::vector<float>(2000, value), 40, 1);
  }
}

TEST(HouseholderQr, HasLapacksSigns) {
  const auto [q, r] = factor<double>(2, 2, {3, 1, 4, 2}, 2);
  EXPECT_THAT(q, Pointwise(DoubleNear(1e-14), {-0.6, -0.8, -0.8, 0.6}));
  EXPECT_THAT(r, Pointwise(DoubleNear(1e-14), {-5.0, 0.0, -2.2, 0.4}));
  // A column that is already reduced is left alone.
  EXPECT_THAT(factor<double>(2, 2, {2, 1, 0, -3}, 2).r, testing::ElementsAre(2, 0, 1, -3));
}

}  // namespace
}  // namespace at::cpu
