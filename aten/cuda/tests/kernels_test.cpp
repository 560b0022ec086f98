// Sizes at which a kernel takes another way than it does for the small cases of the table.

#include "aten/cuda/tests/support.h"
#include "torch/extras.h"

namespace at::gpu {
namespace {

namespace optim = torch::optim;

TEST(Kernels, StepThroughMoreItemsThanTheGridHasThreads) {
  // A team of one thread for each line.
  constexpr int64_t kLines = 65535 * 256 + 1000;
  const Tensor flags = torch::arange(kLines, kCUDA).remainder_(kLines - 1).eq(0);
  EXPECT_TRUE(matches(flags.unsqueeze(1).expand({-1, 2}).any(1).nonzero(),
                      torch::tensor({{int64_t{0}}, {kLines - 1}})));
}

TEST(Kernels, MapEveryAlignmentAndDtype) {
  torch::manual_seed(0);
  for (const ScalarType dtype : {kFloat, kDouble, kHalf, kBFloat16, kLong, kShort}) {
    for (int64_t first = 0; first < 5; ++first) {
      const auto chain = [&](const Tensor& x, const Tensor& row, const Tensor& column) {
        const Tensor part = x.slice(1, first, 2 * first + 8);
        part.add_(row.slice(0, 0, first + 8)).mul_(column);
        return torch::where(x > 0, x, -x.flip(1));
      };
      EXPECT_TRUE(agrees(0, chain, small_numbers({5, 20}, dtype), small_numbers({20}, dtype),
                         small_numbers({5, 1}, dtype)))
          << dtype << " from " << first;
    }
  }
}

TEST(Kernels, ReduceLinesOfEveryLength) {
  torch::manual_seed(0);
  for (const auto& sizes : std::vector<std::vector<int64_t>>{
           {1, 100003}, {3, 20000}, {70001, 3}, {2500, 65}, {33, 1025}, {9, 7}}) {
    const Tensor x = torch::randn(sizes);
    for (const int64_t dim : {0, 1}) {
      SCOPED_TRACE(c10::str(x.sizes(), " along ", dim));
      EXPECT_TRUE(agrees(1e-4, [&](const Tensor& t) { return t.sum(dim) + t.std(dim, false); }, x));
      EXPECT_TRUE(agrees(0, [&](const Tensor& t) { return t.round().argmax(dim); }, x));
      EXPECT_TRUE(agrees(0, [&](const Tensor& t) { return t.round().cumsum(dim); }, x));
      EXPECT_TRUE(agrees(1e-5, [&](const Tensor& t) { return t.log_softmax(dim); }, x));
      EXPECT_TRUE(
          agrees(0, [&](const Tensor& t) { return t.round().argsort(true, dim, true); }, x));
    }
  }
}

TEST(Kernels, NormaliseLargeBatches) {
  torch::manual_seed(0);
  using Norm = Tensor (*)(const Tensor&, const Tensor&);
  for (const Norm norm : std::initializer_list<Norm>{
           [](const Tensor& x, const Tensor& w) {
             return torch::batch_norm(x, w, w, {}, {}, true, 0.1, 1e-5, false);
           },
           [](const Tensor& x, const Tensor& w) { return torch::group_norm(x, 2, w, w); },
           [](const Tensor& x, const Tensor& w) {
             return torch::layer_norm(x.transpose(1, 3), {40}, w, w);
           }}) {
    for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast}) {
      const auto gradients = [&](const Tensor& x, const Tensor& w) {
        const Tensor y = norm(x.requires_grad_(), w.requires_grad_());
        y.sin().mean().backward();
        return torch::cat({y.detach().flatten(), x.grad().flatten() * x.numel(), w.grad() * 40});
      };
      EXPECT_TRUE(agrees(1e-9, gradients,
                         (torch::randn({3, 40, 31, 27}, kDouble) + 100).contiguous(format),
                         torch::randn(40, kDouble)));
    }
  }
}

TEST(Kernels, SpreadGradientsThroughAnyPoolingWindows) {
  torch::manual_seed(0);
  const auto any = [](int64_t low, int64_t high) {
    return torch::randint(low, high + 1, {}).item<int64_t>();
  };
  for (int trial = 0; trial < 40; ++trial) {
    const std::vector<int64_t> kernel{any(1, 3), any(1, 4)};
    const std::vector<int64_t> stride{any(1, 4), any(1, 4)};
    const std::vector<int64_t> padding{any(0, kernel[0] / 2), any(0, kernel[1] / 2)};
    const int64_t dilation = any(1, 3);
    const auto gradient = [&](const Tensor& x) {
      const Tensor y =
          torch::max_pool2d(x.requires_grad_(), kernel, stride, padding, dilation, trial % 2 == 0);
      return torch::autograd::grad({y}, {x}, {y.detach() + 9})[0];
    };
    const MemoryFormat format =
        trial % 4 < 2 ? MemoryFormat::Contiguous : MemoryFormat::ChannelsLast;
    EXPECT_TRUE(agrees(0, gradient, small_numbers({2, 3, 11, 13}).contiguous(format))) << trial;
  }
}

TEST(Kernels, WeighScoresThatAMaskHides) {
  torch::manual_seed(0);
  const auto attend = [](const Tensor& x, const Tensor& mask) {
    x.requires_grad_();
    const Tensor y = torch::scaled_dot_product_attention(x, x, x, mask.requires_grad_().mT()) +
                     torch::scaled_dot_product_attention(x, x, x, {}, 0, /*is_causal=*/true);
    y.sin().sum().backward();
    return torch::cat({y.detach().flatten(), x.grad().flatten(), mask.grad().flatten()});
  };
  for (const int64_t length : {5, 70}) {
    const Tensor mask = torch::randn({2, 1, length, length}, kDouble);
    mask.masked_fill_(mask > 1, -INFINITY).select(-1, 3).fill_(-INFINITY);
    EXPECT_TRUE(agrees(1e-9, attend, torch::randn({2, 3, length, 4}, kDouble), mask));
  }
}

TEST(Kernels, DropTheSameElementsBothWays) {
  for (const ScalarType dtype : {kFloat, kDouble, kHalf, kBFloat16}) {
    const Tensor x =
        torch::full({101, 99}, 3, TensorOptions(dtype).device(kCUDA)).t().requires_grad_();
    torch::manual_seed(1);
    const Tensor y = torch::dropout(x, 0.75, /*train=*/true);
    torch::manual_seed(1);
    EXPECT_TRUE(y.equal(std::get<0>(torch::native_dropout(x, 0.75, /*train=*/true))));
    const Tensor kept = y.detach().cpu().ne(0).to(dtype);
    EXPECT_NEAR(kept.to(kFloat).mean().item<float>(), 0.25, 0.02);
    EXPECT_TRUE(matches(y.detach(), kept * 12));
    const Tensor slopes = small_numbers(x.sizes(), dtype);
    EXPECT_TRUE(
        matches(torch::autograd::grad({y}, {x}, {slopes.cuda()}, true)[0], slopes * kept * 4));
    const Tensor first = torch::autograd::grad({y.square().sum()}, {x}, {}, true, true)[0];
    EXPECT_TRUE(matches(torch::autograd::grad({first.sum()}, {x})[0], kept * 32));
  }
}

TEST(Kernels, CheckPoolingIndicesThatChanged) {
  const Tensor x = torch::randn({1, 1, 4, 4}, kCUDA).requires_grad_();
  const auto [maxima, indices] = torch::max_pool2d_with_indices(x, 2);
  indices.data().fill_(99);
  EXPECT_THAT([&] { torch::autograd::grad({maxima.sum()}, {x})[0].cpu(); },
              fails_with<c10::Error>("out of bounds"));
}

TEST(Kernels, FollowCudnnsSwitchForTf32OnlyInRecurrentLayers) {
  torch::nn::GRU layer(256, 256);
  torch::nn::GRUCell cell(256, 256);
  torch::nn::Linear linear(256, 256);
  torch::nn::ModuleList(layer, cell, linear)->to(kCUDA);
  const Tensor x = torch::randn({1, 256, 256}, kCUDA).requires_grad_();
  const auto differs = [](const std::function<Tensor()>& compute) {
    const Tensor exact = compute();
    globalContext().setAllowTF32CuDNN(true);
    const Tensor fast = compute();
    globalContext().setAllowTF32CuDNN(false);
    return !fast.equal(exact);
  };
  EXPECT_TRUE(differs([&] { return std::get<0>(layer(x)); }));
  const Tensor total = std::get<0>(layer(x)).sum();
  EXPECT_TRUE(differs([&] { return torch::autograd::grad({total}, {x}, {}, true)[0]; }));
  EXPECT_FALSE(differs([&] { return cell(x[0]); }));
  EXPECT_FALSE(differs([&] {
    Tensor latest;
    const auto block = [&](const std::vector<Tensor>& inputs) {
      const Tensor hidden = linear(inputs[0]);
      latest = hidden.detach();
      return std::vector{std::get<0>(layer(hidden))};
    };
    torch::autograd::checkpoint(block, {x})[0].sum().backward();
    return latest;
  }));
}

TEST(Kernels, JoinMorePartsThanOneLaunchTakes) {
  const auto join = [](const Tensor& x) {
    std::vector<Tensor> parts(150);
    for (int64_t i = 0; i < 150; ++i)
      parts[i] = i == 100 ? x : x.slice(1, i % 5).add(i).contiguous();
    return torch::cat(parts, 1);
  };
  EXPECT_TRUE(agrees(0, join, small_numbers({5, 3}).t()));
}

TEST(Kernels, RepeatAConvolutionWhenAskedTo) {
  ASSERT_TRUE(globalContext().deterministicCuDNN());
  const Tensor images = torch::randn({2, 3, 6, 6}, kCUDA);
  const Tensor filters = torch::randn({4, 3, 3, 3}, kCUDA);
  EXPECT_TRUE(torch::conv2d(images, filters).equal(torch::conv2d(images, filters)));
}

TEST(Kernels, RefuseTooManyDimsByName) {
  const std::vector<int64_t> sizes(17, 2);
  std::vector<int64_t> order(17);
  std::iota(order.rbegin(), order.rend(), 0);
  EXPECT_THAT([&] { torch::zeros(sizes, kCUDA).permute(order).contiguous(); },
              fails_with<c10::NotImplementedError>("at most 16 dims"));
}

using Parameters = const std::vector<Tensor>&;
using MakeOptimizer = std::unique_ptr<optim::Optimizer> (*)(Parameters);

template <typename Optimizer, typename Options>
std::unique_ptr<optim::Optimizer> make(Parameters parameters, const Options& options) {
  return std::make_unique<Optimizer>(parameters, options);
}

TEST(Kernels, StepAsTheCpusOptimizersDo) {
  struct Case {
    MakeOptimizer make;
    bool is_sparse = false;
  };
  const Case cases[] = {
      {[](Parameters p) { return make<optim::SGD>(p, optim::SGDOptions(0.1).weight_decay(0.1)); }},
      {[](Parameters p) {
        return make<optim::SGD>(p, optim::SGDOptions(0.1).momentum(0.9).nesterov(true));
      }},
      {[](Parameters p) { return make<optim::AdamW>(p, optim::AdamWOptions(0.1).amsgrad(true)); }},
      {[](Parameters p) { return make<optim::NAdam>(p, optim::NAdamOptions(0.1)); }},
      {[](Parameters p) {
        return make<optim::Adamax>(p, optim::AdamaxOptions(0.1).maximize(true));
      }},
      {[](Parameters p) { return make<optim::Adadelta>(p, optim::AdadeltaOptions(9)); }},
      {[](Parameters p) {
        return make<optim::RMSprop>(p, optim::RMSpropOptions(0.01).centered(true).momentum(0.5));
      }},
      {[](Parameters p) { return make<optim::SGD>(p, optim::SGDOptions(0.01)); }, true},
      {[](Parameters p) { return make<optim::Adagrad>(p, optim::AdagradOptions(0.1)); }, true},
      {[](Parameters p) { return make<optim::SparseAdam>(p, optim::SparseAdamOptions(0.1)); },
       true},
  };
  torch::manual_seed(0);
  const Warnings warnings;
  for (const Case& test : cases) {
    const auto train = [&](const Tensor& table, const Tensor& rows, const Tensor& slopes) {
      const auto optimizer = test.make({table.requires_grad_()});
      for (int step = 0; step < 3; ++step) {
        optimizer->zero_grad();
        torch::embedding(table, rows[step], -1, false, test.is_sparse).backward(slopes[step]);
        optimizer->step();
      }
      return table.detach();
    };
    for (const auto [dtype, tolerance] :
         {std::pair{kFloat, 1e-5}, {kDouble, 1e-12}, {kBFloat16, 2e-2}}) {
      EXPECT_TRUE(agrees(tolerance, train, torch::randn({9, 7}, dtype), torch::randint(8, {3, 70}),
                         small_numbers({3, 70, 7}, dtype)))
          << "case " << &test - cases << " in " << dtype;
    }
  }
  EXPECT_THAT(warnings.messages, testing::IsEmpty());
}

}  // namespace
}  // namespace at::gpu
