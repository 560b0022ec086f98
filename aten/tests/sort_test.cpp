#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace {

using torch::Tensor;

Tensor stable_order(const Tensor& row, bool descending) {
  const Tensor wide = row.to(torch::kDouble);
  const double* const values = wide.data_ptr<double>();
  Tensor order = torch::arange(row.numel());
  auto* const indices = order.data_ptr<int64_t>();
  std::stable_sort(indices, indices + row.numel(), [&](int64_t a, int64_t b) {
    const double low = values[descending ? b : a];
    const double high = values[descending ? a : b];
    return low < high || (std::isnan(high) && !std::isnan(low));
  });
  return order;
}

// Rows that a threshold filters well, badly and not at all, and keys that differ in few bits.
std::vector<Tensor> rows_of(int64_t length) {
  const Tensor noise = torch::randn({length}, torch::kDouble);
  const Tensor ramp = torch::arange(length, torch::kDouble);
  const double nan = std::numeric_limits<double>::quiet_NaN();
  return {
      noise * 40,
      noise.round(),
      ramp,
      -ramp,
      torch::zeros({length}),
      noise.masked_fill(noise > 1, nan).masked_fill(noise < -1, -nan),
      torch::where(ramp == 0, -1e300, 1 + noise * 1e-15),
  };
}

TEST(Sort, AndTopKGiveTheStableOrder) {
  torch::manual_seed(1);
  for (const int64_t length : {1, 15, 64, 65, 257, 1000, 5003}) {
    for (const Tensor& source : rows_of(length)) {
      for (const auto dtype : {torch::kFloat, torch::kDouble, torch::kBFloat16, torch::kInt}) {
        const Tensor row = source.to(dtype);
        for (const bool descending : {false, true}) {
          SCOPED_TRACE(testing::Message() << length << " of " << dtype << ", " << descending);
          const Tensor expected = stable_order(row, descending);
          ASSERT_TRUE(row.argsort(0, descending).equal(expected));
          for (const int64_t k : {int64_t{1}, length / 70, length / 5, length}) {
            const Tensor top = std::get<1>(row.topk(k, 0, descending));
            ASSERT_TRUE(top.equal(expected.slice(0, 0, k))) << "k is " << k;
          }
        }
      }
    }
  }
}

TEST(Sort, MayWriteOverItsInput) {
  Tensor x = torch::arange(100, 0, -1, torch::kFloat);
  Tensor indices = torch::empty({0}, torch::kLong);
  torch::sort_out(x, indices, x);
  EXPECT_TRUE(x.equal(torch::arange(1, 101)));
  EXPECT_TRUE(indices.equal(torch::arange(99, -1, -1)));
}

TEST(Unique, PutsSlicesWithNanLast) {
  const Tensor x = torch::tensor({{std::nanf(""), 0.0F}, {1.0F, 2.0F}, {0.0F, 3.0F}, {1.0F, 2.0F}});
  const auto [values, inverse, counts] = torch::unique_dim(x, 0);
  EXPECT_TRUE(inverse.equal(torch::tensor({2, 1, 0, 1})));
  EXPECT_TRUE(counts.equal(torch::tensor({1, 2, 1})));
}

}  // namespace
