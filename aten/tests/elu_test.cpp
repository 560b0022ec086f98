// ELU's backward pass. It once took the branch from the sign of the result, which is wrong for a
// negative alpha.

#include <cmath>
#include <functional>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;
using torch::Tensor;

struct Elu {
  double alpha, scale, input_scale;

  double value(double x) const { return scale * (x > 0 ? x : alpha * std::expm1(input_scale * x)); }
  double slope(double x) const {
    return scale * (x > 0 ? 1 : alpha * input_scale * std::exp(input_scale * x));
  }
  double curvature(double x) const { return x < 0 ? input_scale * slope(x) : 0; }
};

constexpr Elu kNonNegativeAlphas[] = {{1, 1, 1}, {0.5, 2, 3}, {0, 1, 1}};
constexpr Elu kNegativeAlpha = {-1.5, 2, 0.5};

// From -3 to 3 through 0, in more than two of the widest vectors.
constexpr int64_t kCount = 49;
double point(int64_t i) { return static_cast<double>(i) / 8 - 3; }

Tensor tabulate(const std::function<double(double)>& function) {
  Tensor table = torch::empty({kCount}, torch::kDouble);
  for (int64_t i = 0; i < kCount; ++i) table.data_ptr<double>()[i] = function(point(i));
  return table;
}

Tensor points() {
  return tabulate([](double x) { return x; });
}

// The gradient that arrives from above.
double weight(double x) { return x + 5; }

void expect_values(const Tensor& got, const std::function<double(double)>& want) {
  for (int64_t i = 0; i < kCount; ++i) {
    EXPECT_NEAR(got.data_ptr<double>()[i], want(point(i)), 1e-12) << "at " << point(i);
  }
}

// Checks y = elu(x), and its first two derivatives.
void expect_elu(const Elu& elu, const Tensor& x, const Tensor& y) {
  SCOPED_TRACE(elu.alpha);
  expect_values(y, [&](double at) { return elu.value(at); });
  const Tensor grad = tabulate(weight).requires_grad_();
  const Tensor first = torch::autograd::grad({y}, {x}, {grad}, true, /*create_graph=*/true)[0];
  expect_values(first, [&](double at) { return weight(at) * elu.slope(at); });
  const auto second =
      torch::autograd::grad({first}, {x, grad}, {tabulate([](double) { return 2; })});
  expect_values(second[0], [&](double at) { return 2 * weight(at) * elu.curvature(at); });
  expect_values(second[1], [&](double at) { return 2 * elu.slope(at); });
}

auto throws_and_advises_out_of_place() {
  return ThrowsMessage<c10::Error>(
      AllOf(HasSubstr("elu_backward"), HasSubstr("negative alpha"), HasSubstr("out-of-place")));
}

TEST(Elu, BackwardGivesTheSameFromTheInputAndFromTheResult) {
  for (const Elu& elu : kNonNegativeAlphas) {
    for (const bool is_result : {false, true}) {
      SCOPED_TRACE(is_result);
      const Tensor saved = tabulate([&](double x) { return is_result ? elu.value(x) : x; });
      expect_values(torch::elu_backward(tabulate(weight), elu.alpha, elu.scale, elu.input_scale,
                                        is_result, saved),
                    [&](double x) { return weight(x) * elu.slope(x); });
    }
  }
}

TEST(Elu, HasTwoDerivativesInBothForms) {
  for (const Elu& elu : kNonNegativeAlphas) {
    const Tensor x = points().requires_grad_();
    expect_elu(elu, x, torch::elu(x, elu.alpha, elu.scale, elu.input_scale));
    Tensor y = x * 1;
    expect_elu(elu, x, torch::elu_(y, elu.alpha, elu.scale, elu.input_scale));
  }
}

TEST(Elu, FollowsTheSignOfTheInputForNegativeAlpha) {
  const Elu& elu = kNegativeAlpha;
  const Tensor x = points().requires_grad_();
  expect_elu(elu, x, torch::elu(x, elu.alpha, elu.scale, elu.input_scale));
}

TEST(Elu, InPlaceWithNegativeAlphaRunsForwardOnly) {
  const Elu& elu = kNegativeAlpha;
  Tensor y = points().requires_grad_() * 1;
  torch::elu_(y, elu.alpha, elu.scale, elu.input_scale);
  expect_values(y, [&](double x) { return elu.value(x); });
  EXPECT_THAT([&] { y.backward(points()); }, throws_and_advises_out_of_place());
  EXPECT_THAT([] { torch::elu_backward(points(), -1, 1, 1, /*is_result=*/true, points()); },
              throws_and_advises_out_of_place());
}

TEST(Elu, SavesItsInputOutOfPlaceAndItsResultInPlace) {
  const auto overwritten = ThrowsMessage<c10::Error>(HasSubstr("modified by an inplace operation"));
  const Tensor x = points().requires_grad_();
  torch::elu(x).mul_(2).backward(tabulate(weight));
  expect_values(x.grad(),
                [](double at) { return 2 * weight(at) * kNonNegativeAlphas[0].slope(at); });

  Tensor input = x * 1;
  const Tensor output = torch::elu(input);
  input.mul_(2);
  EXPECT_THAT([&] { output.backward(points()); }, overwritten);

  Tensor in_place = x * 1;
  torch::elu_(in_place).mul_(2);
  EXPECT_THAT([&] { in_place.backward(points()); }, overwritten);
}

TEST(Elu, SeluAndCeluAreSpecialCases) {
  const Elu selu = {1.6732632423543772, 1.0507009873554805, 1};
  const Tensor x = points().requires_grad_();
  expect_elu(selu, x, torch::selu(x));
  expect_elu({2, 1, 0.5}, x, torch::celu(x, 2));
  expect_elu({-2, 1, -0.5}, x, torch::celu(x, -2));

  Tensor y = x * 1;
  expect_elu(selu, x, torch::selu_(y));
  y = x * 1;
  expect_elu({2, 1, 0.5}, x, torch::celu_(y, 2));
  y = x * 1;
  EXPECT_THAT([&] { torch::celu_(y, -2).backward(points()); }, throws_and_advises_out_of_place());
}

}  // namespace
