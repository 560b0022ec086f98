#include "aten/cpu/optimizer/steps.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "hwy/targets.h"

namespace at::cpu {
namespace {

// Each array is longer than the count, so that a write past the end shows as a difference.
constexpr size_t kLength = 40;

class OptimizerSteps : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  double draw() { return std::uniform_real_distribution(0.1, 0.9)(random_); }
  bool flip() { return draw() < 0.5; }

  template <typename T>
  std::vector<T> array(double offset) {
    std::vector<T> values(kLength);
    for (T& value : values) value = static_cast<T>(draw() + offset);
    return values;
  }

  template <typename T>
  static void expect_near(const std::vector<T>& actual, const std::vector<T>& expected) {
    for (size_t i = 0; i < kLength; ++i) {
      EXPECT_NEAR(actual[i], expected[i], 16 * std::numeric_limits<T>::epsilon()) << i;
    }
  }

  template <typename T>
  void check_sgd(size_t count) {
    const SgdStep step{draw(), draw(), draw(), flip() ? draw() : 0, flip()};
    const bool has_momentum = flip();
    auto parameter = array<T>(-0.5), gradient = array<T>(-0.5), buffer = array<T>(-0.5);
    auto want_parameter = parameter, want_buffer = buffer;
    for (size_t i = 0; i < count; ++i) {
      double direction = gradient[i] + step.weight_decay * parameter[i];
      if (has_momentum) {
        want_buffer[i] = step.momentum * buffer[i] + (1 - step.dampening) * direction;
        direction = step.nesterov ? direction + step.momentum * want_buffer[i] : want_buffer[i];
      }
      want_parameter[i] -= step.lr * direction;
    }
    sgd_step(step, parameter.data(), gradient.data(), has_momentum ? buffer.data() : nullptr,
             count);
    expect_near(parameter, want_parameter);
    expect_near(buffer, want_buffer);
  }

  template <typename T>
  void check_adam(size_t count) {
    const bool is_decoupled = flip(), amsgrad = flip();
    const AdamStep step{draw(),
                        draw(),
                        draw(),
                        1 + draw(),
                        draw(),
                        is_decoupled ? 0 : draw(),
                        is_decoupled ? draw() : 1};
    auto parameter = array<T>(-0.5), gradient = array<T>(-0.5), mean = array<T>(-0.5);
    auto square = array<T>(0), largest = array<T>(0);
    auto want_parameter = parameter, want_mean = mean, want_square = square, want_largest = largest;
    for (size_t i = 0; i < count; ++i) {
      const double slope = gradient[i] + step.gradient_decay * parameter[i];
      want_mean[i] = std::lerp(slope, double{mean[i]}, step.beta1);
      want_square[i] = std::lerp(slope * slope, double{square[i]}, step.beta2);
      if (amsgrad) want_largest[i] = std::max(largest[i], want_square[i]);
      const double deviation = std::sqrt(amsgrad ? want_largest[i] : want_square[i]);
      want_parameter[i] =
          parameter[i] * step.parameter_scale -
          step.step_size * want_mean[i] / (deviation * step.deviation_scale + step.eps);
    }
    adam_step(step, parameter.data(), gradient.data(), mean.data(), square.data(),
              amsgrad ? largest.data() : nullptr, count);
    expect_near(parameter, want_parameter);
    expect_near(mean, want_mean);
    expect_near(square, want_square);
    expect_near(largest, want_largest);
  }

 private:
  std::mt19937 random_{1};
};

TEST_P(OptimizerSteps, FollowTheirFormulasAtEveryLength) {
  for (size_t count = 0; count < kLength; ++count) {
    SCOPED_TRACE(count);
    check_sgd<float>(count);
    check_sgd<double>(count);
    check_adam<float>(count);
    check_adam<double>(count);
  }
}

TEST_P(OptimizerSteps, KeepAnInfiniteParameterAndPassOnNan) {
  const std::vector<float> gradient = {1, NAN};
  const auto expected = testing::ElementsAre(-INFINITY, testing::IsNan());
  std::vector<float> parameter = {-INFINITY, 1};
  sgd_step({0.1, 0, 0, 0, false}, parameter.data(), gradient.data(), nullptr, 2);
  EXPECT_THAT(parameter, expected);

  parameter = {-INFINITY, 1};
  std::vector<float> mean(2), square(2), largest(2);
  adam_step({0.1, 0.9, 0.99, 1, 1e-8, 0, 1}, parameter.data(), gradient.data(), mean.data(),
            square.data(), largest.data(), 2);
  EXPECT_THAT(parameter, expected);
  EXPECT_THAT(largest[1], testing::IsNan());
}

INSTANTIATE_TEST_SUITE_P(Simd, OptimizerSteps,
                         testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& info) { return std::string(hwy::TargetName(info.param)); });

}  // namespace
}  // namespace at::cpu
