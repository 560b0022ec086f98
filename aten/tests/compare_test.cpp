#include <cstdint>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace {

using testing::ElementsAre;
using torch::Tensor;

std::vector<int64_t> elements(const Tensor& tensor) {
  const Tensor dense = tensor.to(torch::kLong).contiguous();
  return {dense.data_ptr<int64_t>(), dense.data_ptr<int64_t>() + dense.numel()};
}

TEST(Compare, HasOperatorsWithANumberOnEitherSide) {
  const Tensor x = torch::arange(3);
  EXPECT_THAT(elements(x < 1), ElementsAre(1, 0, 0));
  EXPECT_THAT(elements(1 < x), ElementsAre(0, 0, 1));
  EXPECT_THAT(elements(x >= 1), ElementsAre(0, 1, 1));
  EXPECT_THAT(elements(1 >= x), ElementsAre(1, 1, 0));
  EXPECT_THAT(elements(1.0 == x), ElementsAre(0, 1, 0));
  EXPECT_THAT(elements(x != x.flip(0)), ElementsAre(1, 0, 1));
}

TEST(Logic, HasOperatorsOnBitsAndMasks) {
  Tensor x = torch::arange(4);
  EXPECT_THAT(elements(~(x > 0) | ((x > 1) & (x < 3))), ElementsAre(1, 0, 1, 0));
  EXPECT_THAT(elements(1 ^ x), ElementsAre(1, 0, 3, 2));
  x &= x + 1;
  EXPECT_THAT(elements(x), ElementsAre(0, 0, 2, 0));
}

TEST(Logic, GivesOverwrittenValuesNoGradient) {
  const Tensor x = torch::ones({2}, torch::requires_grad());
  x.clone().logical_not_().sum().backward();
  EXPECT_THAT(elements(x.grad()), ElementsAre(0, 0));
}

TEST(MaskedFill, FillsASharedElementIfAnyOfItsMasksSaysSo) {
  const Tensor row = torch::zeros({3});
  row.expand({2, 3}).masked_fill_(torch::eye(2, 3, torch::kBool), 5);
  EXPECT_THAT(elements(row), ElementsAre(5, 5, 0));
}

TEST(Where, AgreesWithArithmeticOnLongRows) {
  torch::manual_seed(1);
  for (const auto dtype : {torch::kInt8, torch::kHalf, torch::kFloat, torch::kLong}) {
    for (const int64_t columns : {16, 17, 100, 40001}) {
      SCOPED_TRACE(testing::Message() << dtype << ", " << columns << " columns");
      const Tensor mask = torch::rand({columns}) < 0.5;
      const Tensor x = torch::randint(50, {3, columns}, dtype);
      const Tensor y = torch::randint(50, {3, 1}, dtype);
      EXPECT_TRUE(torch::where(mask, x, y).equal(x * mask + y * ~mask));
      EXPECT_TRUE(torch::where(mask, 7, x).equal(mask * 7 + x * ~mask));
    }
  }
}

}  // namespace
