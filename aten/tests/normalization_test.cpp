// What recorded cases cannot show: statistics on a large offset, and the threaded paths of the
// fused kernels against their definition.

#include <functional>
#include <vector>

#include "ATen/Parallel.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace {

using torch::Tensor;

constexpr double kEps = 1e-5;

struct Norm {
  const char* name;
  std::function<Tensor(const Tensor& x, const Tensor& weight, const Tensor& bias)> fused;
  // The view of an input of [6, 20, 33, 20] in which `dims` share their statistics.
  std::vector<int64_t> view;
  std::vector<int64_t> dims;
  std::vector<int64_t> parameter_sizes;
};

std::vector<Norm> norms() {
  return {
      {"batch",
       [](auto& x, auto& w, auto& b) {
         return at::batch_norm(x, w, b, {}, {}, true, 0, kEps, false);
       },
       {6, 20, 660},
       {0, 2},
       {20, 1, 1}},
      {"instance",
       [](auto& x, auto& w, auto& b) {
         return at::instance_norm(x, w, b, {}, {}, true, 0, kEps, false);
       },
       {6, 20, 660},
       {2},
       {20, 1, 1}},
      {"group",
       [](auto& x, auto& w, auto& b) { return at::group_norm(x, 4, w, b, kEps); },
       {6, 4, 3300},
       {2},
       {20, 1, 1}},
      {"layer",
       [](auto& x, auto& w, auto& b) { return at::layer_norm(x, {20}, w, b, kEps); },
       {3960, 20},
       {1},
       {20}},
  };
}

Tensor by_definition(const Norm& norm, const Tensor& x, const Tensor& weight, const Tensor& bias) {
  const Tensor grouped = x.reshape(norm.view);
  const auto [variance, mean] = at::var_mean(grouped, norm.dims, /*unbiased=*/false, true);
  const Tensor unit = ((grouped - mean) / (variance + kEps).sqrt()).view_as(x);
  return unit * weight.view(norm.parameter_sizes) + bias.view(norm.parameter_sizes);
}

// The result and its three gradients.
std::vector<Tensor> evaluate(const decltype(Norm::fused)& function, at::MemoryFormat format,
                             at::ScalarType dtype, double offset) {
  torch::manual_seed(3);
  const auto leaf = [&](const Tensor& values) { return values.to(dtype).requires_grad_(); };
  const Tensor x = leaf((torch::randn({6, 20, 33, 20}) + offset).contiguous(format));
  const Tensor weight = leaf(torch::randn({20}));
  const Tensor bias = leaf(torch::randn({20}));
  const Tensor y = function(x, weight, bias);
  y.backward(torch::randn(x.sizes()).to(dtype));
  return {y.detach(), x.grad(), weight.grad(), bias.grad()};
}

constexpr at::MemoryFormat kFormats[] = {at::MemoryFormat::Contiguous,
                                         at::MemoryFormat::ChannelsLast};

TEST(Normalization, FollowsItsDefinitionOnAnyOffset) {
  for (const Norm& norm : norms()) {
    for (const at::MemoryFormat format : kFormats) {
      for (const double offset : {0.0, 3.5, 1000.0}) {
        SCOPED_TRACE(c10::str(norm.name, " ", format, " ", offset));
        const auto got = evaluate(norm.fused, format, torch::kFloat, offset);
        const auto want =
            evaluate(std::bind_front(by_definition, norm), format, torch::kDouble, offset);
        // The mean itself is rounded to float32.
        const double tolerance = 3e-6 + 1e-7 * offset;
        for (size_t i = 0; i < want.size(); ++i) {
          EXPECT_LT(((got[i] - want[i]).abs().max() / want[i].abs().max()).item<double>(),
                    tolerance)
              << "result " << i;
        }
      }
    }
  }
}

TEST(Normalization, GivesTheSameBitsAtAnyThreadCount) {
  const int threads = at::get_num_threads();
  for (const Norm& norm : norms()) {
    for (const at::MemoryFormat format : kFormats) {
      at::set_num_threads(1);
      const auto serial = evaluate(norm.fused, format, torch::kFloat, 0);
      for (const int count : {2, 7}) {
        SCOPED_TRACE(c10::str(norm.name, " ", format, " ", count));
        at::set_num_threads(count);
        const auto threaded = evaluate(norm.fused, format, torch::kFloat, 0);
        for (size_t i = 0; i < serial.size(); ++i) EXPECT_TRUE(threaded[i].equal(serial[i])) << i;
      }
    }
  }
  at::set_num_threads(threads);
}

TEST(Normalization, ReadsAGradientWithAmbiguousStrides) {
  const Tensor bias = torch::zeros({2}).requires_grad_();
  const Tensor y =
      at::batch_norm(torch::zeros({1, 2, 2, 2}), {}, bias, {}, {}, true, 0, kEps, false);
  // Channels-last, except for the stride of the batch. Channel 0 has the even numbers.
  y.backward(torch::arange(8.0).as_strided({1, 2, 2, 2}, {1, 1, 4, 2}));
  EXPECT_TRUE(bias.grad().equal(torch::tensor({12.0, 16.0})));
}

TEST(Normalization, TakesASparseGradient) {
  const Tensor bias = torch::zeros({2}).requires_grad_();
  const Tensor table = at::layer_norm(torch::ones({3, 2}), {2}, {}, bias);
  at::embedding(table, torch::tensor({1, 1}), -1, false, /*sparse=*/true).sum().backward();
  EXPECT_TRUE(bias.grad().equal(torch::tensor({2.0, 2.0})));
}

TEST(Normalization, EvaluationKeepsItsStatisticsForTheBackwardPass) {
  const Tensor x = torch::full({2, 1}, 3.0);
  const Tensor weight = torch::ones({1}).requires_grad_();
  const Tensor mean = torch::ones({1});
  const Tensor variance = torch::full({1}, 4.0);
  const Tensor y = at::batch_norm(x, weight, {}, mean, variance, /*training=*/false, 0, 0, false);
  at::batch_norm(x, weight, {}, mean, variance, /*training=*/true, 1, 0, false);
  EXPECT_EQ(mean.item<float>(), 3);
  y.sum().backward();
  EXPECT_EQ(weight.grad().item<float>(), 2);
}

}  // namespace
