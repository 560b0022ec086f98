// What recorded cases cannot show: long sums, thread counts, and every way through the plan.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "ATen/Parallel.h"
#include "c10/util/Exception.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace {

using torch::Tensor;

// Small whole numbers, so that every order of summation gives the same total and extremes tie.
Tensor random_layout(std::mt19937& random, const std::vector<int64_t>& sizes) {
  std::vector<size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  std::vector<int64_t> strides(sizes.size());
  int64_t span = 1;
  for (const size_t d : order) {
    span *= random() % 6 == 0 ? 2 : 1;
    strides[d] = span;
    span *= sizes[d];
  }
  Tensor tensor = torch::empty_strided(sizes, strides, torch::kFloat);
  std::generate_n(tensor.data_ptr<float>(), tensor.storage().nbytes() / sizeof(float),
                  [&] { return static_cast<float>(random() % 41) - 20; });
  return tensor;
}

std::vector<int64_t> random_sizes(std::mt19937& random) {
  constexpr int64_t kSizes[] = {1, 2, 3, 7, 16, 17, 65, 300, 1025, 5000, 70001};
  std::vector<int64_t> sizes;
  for (int64_t numel = 1; sizes.size() < 4;) {
    const int64_t size = kSizes[random() % std::size(kSizes)];
    numel *= size;
    if (numel > 300000) break;
    sizes.push_back(size);
  }
  return sizes;
}

std::vector<double> elements(const Tensor& tensor) {
  const Tensor flat = tensor.to(torch::kDouble).contiguous();
  return {flat.data_ptr<double>(), flat.data_ptr<double>() + flat.numel()};
}

// The elements of each output, in row-major order.
std::vector<std::vector<double>> groups(const Tensor& tensor, const std::vector<int64_t>& dims) {
  std::vector<std::vector<double>> result;
  const std::vector<double> values = elements(tensor);
  for (int64_t i = 0; i < tensor.numel(); ++i) {
    size_t output = 0;
    int64_t rest = i;
    int64_t place = 1;
    for (int64_t d = tensor.dim() - 1; d >= 0; rest /= tensor.size(d--)) {
      if (std::ranges::count(dims, d) > 0) continue;
      output += rest % tensor.size(d) * place;
      place *= tensor.size(d);
    }
    result.resize(std::max(result.size(), output + 1));
    result[output].push_back(values[i]);
  }
  return result;
}

template <typename Function>
std::vector<double> per_group(const std::vector<std::vector<double>>& all, Function function) {
  std::vector<double> result;
  result.reserve(all.size());
  for (const auto& group : all) result.push_back(static_cast<double>(function(group)));
  return result;
}

TEST(Reduce, AgreesWithPlainLoopsOnRandomLayouts) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 150; ++trial) {
    const auto dtype = std::array{torch::kFloat, torch::kDouble, torch::kInt}[trial % 3];
    const Tensor floats = random_layout(random, random_sizes(random));
    const Tensor x = floats.to(dtype);
    std::vector<int64_t> dims = {static_cast<int64_t>(random() % x.dim())};
    for (int64_t d = 0; d < x.dim(); ++d) {
      if (d != dims[0] && random() % 3 == 0) dims.push_back(d);
    }
    SCOPED_TRACE(c10::str(dtype, x.sizes(), x.strides(), at::IntArrayRef(dims)));
    const auto all = groups(x, dims);
    ASSERT_EQ(elements(x.sum(dims)),
              per_group(all, [](const auto& g) { return std::reduce(g.begin(), g.end()); }));
    ASSERT_EQ(elements(x.amin(dims)),
              per_group(all, [](const auto& g) { return std::ranges::min(g); }));
    ASSERT_EQ(elements(x.count_nonzero(dims)),
              per_group(all, [](const auto& g) { return g.size() - std::ranges::count(g, 0.0); }));
    ASSERT_EQ(elements(x.argmax(dims[0])), per_group(groups(x, {dims[0]}), [](const auto& g) {
                return std::ranges::max_element(g) - g.begin();
              }));
  }
}

TEST(Reduce, FindsTheFirstNaNOrTieAcrossThreads) {
  for (const int64_t columns : {1, 3, 40}) {
    const Tensor x = torch::zeros({100000, columns});
    x[60000] = 1;
    x[90000] = 1;
    EXPECT_THAT(elements(x.argmax(0)), testing::Each(60000));
    EXPECT_THAT(elements(x.argmin(0)), testing::Each(0));
    x[70000] = NAN;
    x[80000] = NAN;
    EXPECT_THAT(elements(x.argmax(0)), testing::Each(70000));
    EXPECT_THAT(elements(x.amin(0)), testing::Each(testing::IsNan()));
  }
}

TEST(Reduce, KeepsLongFloatTotalsAccurate) {
  constexpr int64_t kCount = 3000000;
  const double tenth = 0.1F;
  const Tensor columns = torch::full({kCount, 3}, tenth);
  struct Case {
    const char* name;
    Tensor got;
    double want;
  };
  const Case cases[] = {
      {"sum", columns.sum(), 3 * kCount * tenth},
      {"column sums", columns.sum(0), kCount * tenth},
      {"strided mean", columns.select(1, 0).mean(), tenth},
      {"norm", columns.norm(), std::sqrt(3.0 * kCount) * tenth},
      {"column norms", columns.norm(1, 0), kCount * tenth},
      {"running sum", columns.cumsum(0)[kCount - 1], kCount * tenth},
      {"bfloat16 mean", torch::full({kCount}, 0.75, torch::kBFloat16).mean(), 0.75},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_THAT(elements(c.got), testing::Each(testing::DoubleNear(c.want, 5e-7 * c.want)));
  }
}

TEST(Reduce, KeepsASmallVarianceOnALargeOffset) {
  const Tensor x = torch::full({500000, 2}, 1e7);
  x.select(1, 1).add_(1);
  EXPECT_EQ(x.var(/*unbiased=*/false).item<float>(), 0.25);
  EXPECT_THAT(elements(x.var(0, /*unbiased=*/true)), testing::Each(0));
  EXPECT_EQ(torch::full({1001}, 0.1, torch::kDouble).std().item<double>(), 0);
}

TEST(Reduce, GivesTheSameBitsAtAnyThreadCount) {
  const int threads = at::get_num_threads();
  torch::manual_seed(1);
  const Tensor x = torch::randn({37, 129, 67});
  const auto results = [&](int count) {
    at::set_num_threads(count);
    std::vector<std::vector<double>> all;
    for (const auto& dims : std::vector<std::vector<int64_t>>{{}, {0}, {2}, {0, 1}, {0, 2}}) {
      all.push_back(elements(x.sum(dims)));
      all.push_back(elements(x.norm(2, dims)));
      all.push_back(elements(x.to(torch::kDouble).var(dims)));
    }
    return all;
  };
  const auto serial = results(1);
  for (const int count : {2, 3, 7}) EXPECT_EQ(results(count), serial) << count << " threads";
  at::set_num_threads(threads);
}

TEST(Reduce, WarnsWithoutDegreesOfFreedom) {
  struct Log : c10::WarningHandler {
    void process(const c10::Warning& warning) override { messages.push_back(warning.msg()); }
    std::vector<std::string> messages;
  } log;
  const c10::WarningUtils::WarningHandlerGuard guard(&log);
  torch::ones({2}).std();
  torch::ones({1}).std();
  EXPECT_THAT(log.messages, testing::ElementsAre(testing::HasSubstr("std(): degrees of freedom")));
}

TEST(Reduce, NamesTheOperatorAndTheValuesInErrors) {
  const Tensor x = torch::zeros({0, 2});
  const auto throws = [](const char* text) {
    return testing::ThrowsMessage<c10::Error>(testing::HasSubstr(text));
  };
  EXPECT_THAT([&] { x.sum({1, -1}); }, throws("sum: dim 1 appears multiple times"));
  EXPECT_THAT([&] { x.argmax(0); }, throws("argmax: Expected reduction dim 0 to have non-zero"));
  EXPECT_THAT([&] { x.sum_to_size({3}); }, throws("sum_to_size: size [3] is not expandable"));
  EXPECT_THAT([] { torch::ones(std::vector<int64_t>(65, 1)).sum(0); }, throws("up to 64 dims"));
}

}  // namespace
