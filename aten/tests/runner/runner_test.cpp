// The runner's checks can fail: each is given a case that is right, and then one that is not.

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "aten/tests/runner/check_case.h"
#include "aten/tests/runner/finite_differences.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace at::cases {
namespace {

using testing::HasSubstr;

Operand floats(const Sizes& sizes, const std::vector<double>& values) {
  return Operand::contiguous(sizes, Elements::of(values, kFloat));
}

Answer answer(const Sizes& sizes, const std::vector<double>& values, ScalarType dtype = kFloat) {
  Answer result;
  result.kind = Answer::Kind::kStrided;
  result.dtype = dtype;
  result.sizes = sizes;
  result.values = Elements::of(values, dtype);
  return result;
}

// [[1, 2], [3, 4]] * [10, 20]
Case product_case() {
  Case test;
  test.id = "mul.Tensor/test/0";
  test.inputs = {floats({2, 2}, {1, 2, 3, 4}), floats({2}, {10, 20})};
  test.arguments = {{"self", int64_t{0}}, {"other", int64_t{1}}};
  const Outcome product{{}, "", {answer({2, 2}, {10, 40, 30, 80})}, {}};
  test.main = test.in_place = test.out = product;
  test.main->results[0].strides = {2, 1};
  test.main->results[0].alias = Answer::kNoAlias;
  test.out_dtypes = {kFloat};
  test.gradient = Gradient{
      {1}, {{0, floats({2, 2}, {1, 1, 1, 2})}}, {}, {{}, "", {answer({2}, {4, 10})}, {}}, true};
  test.in_place_gradient = test.gradient;
  test.finite_differences = {1, 2};
  return test;
}

std::string kind_thrown_by(const std::function<void()>& check) {
  try {
    check();
    return "";
  } catch (const Difference& difference) {
    return difference.kind;
  }
}

TEST(Runner, FindsEachKindOfDifference) {
  ASSERT_FALSE(check_case(product_case(), Depth::kThorough));
  const struct {
    const char* kind;
    void (*spoil)(Case&);
  } rows[] = {
      {"result values", [](Case& c) { c.main->results[0] = answer({2, 2}, {10, 40, 30, 80.001}); }},
      {"result NaN", [](Case& c) { c.main->results[0] = answer({2, 2}, {NAN, 40, 30, 80}); }},
      {"result dtype", [](Case& c) { c.main->results[0].dtype = kDouble; }},
      {"result sizes", [](Case& c) { c.main->results[0].sizes = {4}; }},
      {"result strides", [](Case& c) { c.main->results[0].strides = {1, 2}; }},
      {"result aliasing", [](Case& c) { c.main->results[0].alias = 0; }},
      {"number of results", [](Case& c) { c.main->results.emplace_back(); }},
      {"function: does not throw", [](Case& c) { c.main->error = "no"; }},
      {"function: throws", [](Case& c) { c.inputs[1] = floats({3}, {1, 2, 3}); }},
      {"other than IndexError",
       [](Case& c) {
         c.inputs[1] = floats({3}, {1, 2, 3});
         c.main = Outcome{"no", "IndexError", {}, {}};
       }},
      {"input 1 values", [](Case& c) { c.main->mutated[1] = answer({2}, {10, 21}); }},
      {"in-place method: result", [](Case& c) { c.in_place->results[0].sizes = {4}; }},
      {"out form: result dtype", [](Case& c) { c.out_dtypes = {kDouble}; }},
      {"function gradient", [](Case& c) { c.gradient->outcome.results[0] = answer({2}, {4, 9}); }},
      {"function gradient", [](Case& c) { c.gradient->outcome.results[0] = Answer(); }},
      {"a result requires grad", [](Case& c) { c.gradient->constant = {0}; }},
      {"in-place method gradient",
       [](Case& c) { c.in_place_gradient->outcome.results[0] = answer({2}, {40, 200}); }},
      {"no such public operator", [](Case& c) { c.id = "mull/test/0"; }},
  };
  for (const auto& [kind, spoil] : rows) {
    Case test = product_case();
    spoil(test);
    EXPECT_THAT(check_case(test, Depth::kQuick).value_or(Difference()).kind, HasSubstr(kind));
  }
}

TEST(Runner, ScalesTheTolerance) {
  const auto differs = [](double got, double want, const Tolerance& tolerance) {
    const auto check = [&] {
      compare_values("", answer({}, {got}), answer({}, {want}), tolerance);
    };
    return !kind_thrown_by(check).empty();
  };
  EXPECT_FALSE(differs(1.000001, 1, {}));
  EXPECT_TRUE(differs(1.00001, 1, {}));
  EXPECT_FALSE(differs(1.00001, 1, {.factor = 10}));
  EXPECT_FALSE(differs(1.001, 1, {.precision = kHalf}));
  EXPECT_FALSE(differs(2e-9, 1e-9, {}));
  EXPECT_TRUE(differs(2e-9, 1e-9, {.relative = true}));
  EXPECT_FALSE(differs(-0.0, 0.0, {}));
  EXPECT_TRUE(differs(-0.0, 0.0, {.factor = 0}));
  EXPECT_FALSE(differs(-NAN, NAN, {.factor = 0}));
  EXPECT_TRUE(differs(INFINITY, 3e38, {}));
}

// The digests are those that aten/tests/harness/answers.py gives for 0, 1, ..., 70000.
TEST(Runner, FindsOneWrongElementOutsideTheSample) {
  std::vector<double> values(70001);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i);
  Answer summed = answer({70001}, {0, 14000, 28000, 42000, 56000, 70000});
  Answer exact = summed;
  summed.weighted_sum = -22.2414255;
  summed.scale = 32768;
  exact.crc = 1172335481;
  for (const Answer& want : {summed, exact}) {
    const auto check = [&] { compare_values("result", answer({70001}, values), want, {}); };
    values[66000] = 66000;
    EXPECT_EQ(kind_thrown_by(check), "");
    values[66000] = 66600;
    EXPECT_THAT(kind_thrown_by(check), HasSubstr("result values"));
  }
}

TEST(Runner, FindsWrongDerivatives) {
  const std::vector<Operand> point = {random_operand({5}, 0), random_operand({5}, 5)};
  const auto first = [&](const Function& function) {
    return kind_thrown_by([&] { compare_with_differences("first", function, {point[0]}, {0}); });
  };
  const auto second = [&](const Function& function) {
    return kind_thrown_by(
        [&] { compare_with_differences("second", gradient_of(function, 1), point, {0, -1}); });
  };
  const Function square = [](const auto& x) { return std::vector{x[0] * x[0]}; };
  const Function half_the_slope = [](const auto& x) { return std::vector{x[0] * x[0].detach()}; };
  // The tangent of the square at x has its value and its slope, but no curvature.
  const Function tangent = [](const auto& x) {
    const Tensor fixed = x[0].detach();
    return std::vector{fixed * (x[0] * 2 - fixed)};
  };
  EXPECT_EQ(first(square), "");
  EXPECT_EQ(second(square), "");
  EXPECT_EQ(first(half_the_slope), "first by input 0");
  EXPECT_EQ(first(tangent), "");
  EXPECT_EQ(second(tangent), "second by input 0");
}

}  // namespace
}  // namespace at::cases
