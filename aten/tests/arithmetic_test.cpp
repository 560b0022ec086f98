#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace {

using torch::Tensor;

Tensor number(double value) { return torch::empty({}, torch::kDouble).fill_(value); }

TEST(Arithmetic, DifferentiatesThroughInPlaceForms) {
  const Tensor x = number(3).requires_grad_();
  const Tensor y = x * x;
  y.mul_(x).add_(x, 2).div_(4);
  EXPECT_EQ(y.item<double>(), (27.0 + 6.0) / 4);
  y.backward(number(1));
  EXPECT_EQ(x.grad().item<double>(), (27.0 + 2.0) / 4);
}

TEST(Arithmetic, NamesNodesAfterTheOverload) {
  const Tensor x = number(3).requires_grad_();
  EXPECT_EQ((x + x).grad_fn()->name(), "AddBackward0");
  EXPECT_EQ((x + 2).grad_fn()->name(), "AddBackward1");
}

}  // namespace
