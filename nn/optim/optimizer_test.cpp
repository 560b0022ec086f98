// The fused steps on tensors of any size, layout and dtype. nn/testing compares them with libtorch.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <random>

#include "aten/parallel/parallel.h"
#include "nn/optim/adam.h"
#include "nn/optim/sgd.h"

namespace torch::optim {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

template <typename Derived, typename Options>
std::unique_ptr<Optimizer> make(const Tensor& parameter, const Options& options) {
  return std::make_unique<Derived>(std::vector{parameter}, options);
}

struct Kind {
  const char* name;
  std::unique_ptr<Optimizer> (*make)(const Tensor& parameter);
};

constexpr Kind kKinds[] = {
    {"SGD", [](const Tensor& p) { return make<SGD>(p, SGDOptions(0.1)); }},
    {"Nesterov",
     [](const Tensor& p) {
       return make<SGD>(p, SGDOptions(0.1).momentum(0.5).nesterov(true).weight_decay(0.2));
     }},
    {"Adam", [](const Tensor& p) { return make<Adam>(p, AdamOptions(0.1).weight_decay(0.2)); }},
    {"AdamW", [](const Tensor& p) { return make<AdamW>(p, AdamWOptions(0.1).amsgrad(true)); }},
};

class EveryOptimizer : public testing::TestWithParam<Kind> {
 protected:
  void SetUp() override { manual_seed(1); }

  static Tensor after_steps(const Tensor& parameter, const Tensor& gradient) {
    const auto optimizer = GetParam().make(parameter);
    parameter.mutable_grad() = gradient;
    for (int step = 0; step < 3; ++step) optimizer->step();
    return parameter;
  }
};

TEST_P(EveryOptimizer, BumpsTheVersionAndLeavesALeaf) {
  const Tensor parameter = torch::ones({3}, requires_grad());
  const Tensor stale_loss = (parameter * parameter).sum();
  after_steps(parameter, torch::ones({3}));
  EXPECT_TRUE(parameter.is_leaf());
  EXPECT_TRUE(parameter.requires_grad());
  EXPECT_TRUE(parameter.lt(1).all().item<bool>());
  EXPECT_THROW(stale_loss.backward(), c10::Error);
}

TEST_P(EveryOptimizer, GivesTheSameBitsInAnyLayout) {
  const std::vector<std::function<Tensor(const Tensor&)>> layouts = {
      [](const Tensor& t) { return t.clone(); },
      [](const Tensor& t) { return t.t().clone(MemoryFormat::Contiguous).t(); },
      [](const Tensor& t) { return torch::zeros({t.size(0), t.size(1), 2}).select(2, 1).copy_(t); },
  };
  std::mt19937 random(1);
  for (int trial = 0; trial < 5; ++trial) {
    const std::vector<int64_t> sizes = {static_cast<int64_t>(random() % 9),
                                        1 + static_cast<int64_t>(random() % 20)};
    const Tensor start = torch::randn(sizes);
    const Tensor gradient = torch::randn(sizes);
    const Tensor expected = after_steps(start.clone(), gradient);
    for (const auto& parameter_layout : layouts) {
      for (const auto& gradient_layout : layouts) {
        EXPECT_TRUE(
            after_steps(parameter_layout(start), gradient_layout(gradient)).equal(expected));
      }
    }
  }
}

TEST_P(EveryOptimizer, GivesTheSameBitsOnAnyNumberOfThreads) {
  const int thread_count = get_num_threads();
  const Tensor start = torch::randn({100'003});
  const Tensor gradient = torch::randn({100'003});
  set_num_threads(1);
  const Tensor expected = after_steps(start.clone(), gradient);
  set_num_threads(3);
  EXPECT_TRUE(after_steps(start.clone(), gradient).equal(expected));
  set_num_threads(thread_count);
}

TEST_P(EveryOptimizer, TakesHalfPrecisionAndAGradientOfAnotherDtype) {
  const Tensor start = torch::rand({20});
  const Tensor gradient = torch::rand({20}) + 0.5;
  const Tensor expected = after_steps(start.clone(), gradient);
  const auto error = [&](const Tensor& actual) {
    return (actual - expected).abs().max().item<double>();
  };
  EXPECT_LT(error(after_steps(start.to(kHalf), gradient.to(kHalf))), 3e-3);
  EXPECT_LT(error(after_steps(start.to(kDouble), gradient)), 1e-6);
}

TEST_P(EveryOptimizer, RefusesWhatItCannotUpdate) {
  EXPECT_THAT([] { after_steps(torch::ones({3}), torch::ones({2})); },
              ThrowsMessage<c10::Error>(HasSubstr("sizes [3], got [2]")));
  EXPECT_THAT([] { after_steps(torch::ones({3}, kLong), torch::ones({3}, kLong)); },
              ThrowsMessage<c10::Error>(HasSubstr("Long")));
  EXPECT_THROW(after_steps(torch::ones({1}).expand({3}), torch::ones({3})), c10::Error);
}

INSTANTIATE_TEST_SUITE_P(Optim, EveryOptimizer, testing::ValuesIn(kKinds),
                         [](const auto& info) { return std::string(info.param.name); });

TEST(Optimizer, RefusesTheOptionsOfAnother) {
  const OptimizerParamGroup group({torch::ones({1})}, std::make_unique<AdamOptions>());
  EXPECT_THAT([&] { SGD({group}, 0.1); },
              ThrowsMessage<c10::Error>(HasSubstr("options of another optimizer")));
}

}  // namespace
}  // namespace torch::optim
