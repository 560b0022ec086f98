// What recorded cases cannot show: long sums, thread counts, and every way through the plan.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "ATen/Parallel.h"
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

}  // namespace
