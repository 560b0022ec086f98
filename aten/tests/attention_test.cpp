// What recorded cases cannot show of attention: second derivatives through the fused kernel, masks
// that hide whole blocks, and NaN.

#include <limits>
#include <vector>

#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace {

using torch::Tensor;

double distance(const Tensor& a, const Tensor& b) { return (a - b).abs().max().item<double>(); }

Tensor leaf(at::IntArrayRef sizes) { return torch::randn(sizes, torch::kDouble).requires_grad_(); }

// The result, its gradients, and those of their squared norm.
std::vector<Tensor> two_derivatives(const Tensor& result, const std::vector<Tensor>& inputs) {
  const Tensor loss = result.sin().sum();
  std::vector<Tensor> all = torch::autograd::grad({loss}, inputs, {}, /*retain_graph=*/true);
  Tensor norm = torch::zeros({}, torch::kDouble);
  for (const Tensor& grad :
       torch::autograd::grad({loss}, inputs, {}, true, /*create_graph=*/true)) {
    norm = norm + grad.square().sum();
  }
  for (const Tensor& grad : torch::autograd::grad({norm}, inputs)) all.push_back(grad);
  all.push_back(result);
  return all;
}

TEST(Attention, AgreesWithItsDefinitionToTheSecondDerivative) {
  struct Case {
    const char* name;
    int64_t queries, keys, hidden_keys;
    bool is_causal;
    double masked;
  };
  constexpr double kNever = -std::numeric_limits<double>::infinity();
  const Case cases[] = {
      {"plain", 5, 7, 0, false, 0},
      {"causal, more queries", 100, 9, 0, true, 0},
      {"causal, two blocks of keys", 520, 520, 0, true, 0},
      {"the first block is hidden", 3, 600, 550, false, kNever},
      {"a finite mask swamps every score", 3, 6, 6, false, -1e300},
  };
  torch::manual_seed(1);
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const std::vector inputs{leaf({1, 2, c.queries, 3}), leaf({1, 1, c.keys, 3}),
                             leaf({1, 1, c.keys, 2})};
    Tensor mask = torch::zeros({c.queries, c.keys}, torch::kDouble);
    mask.narrow(1, 0, c.hidden_keys).fill_(c.masked);
    if (c.is_causal) mask = torch::full_like(mask, kNever).triu(1);
    const std::vector got = two_derivatives(
        at::scaled_dot_product_attention(inputs[0], inputs[1], inputs[2],
                                         c.is_causal ? Tensor() : mask, 0, c.is_causal, 0.5, true),
        inputs);
    const std::vector want = two_derivatives(
        (inputs[0].matmul(inputs[1].mT()) * 0.5 + mask).softmax(-1).matmul(inputs[2]), inputs);
    for (size_t i = 0; i < want.size(); ++i) EXPECT_LT(distance(got[i], want[i]), 1e-9) << i;
  }
}

TEST(Attention, GivesNaNOnlyToTheQueryThatHasOne) {
  const Tensor query = torch::ones({1, 1, 2, 1});
  query.select(2, 0).fill_(std::numeric_limits<double>::quiet_NaN());
  const Tensor key = torch::ones({1, 1, 600, 1});
  const Tensor result = at::scaled_dot_product_attention(query, key, key).flatten();
  EXPECT_TRUE(result[0].isnan().item<bool>());
  EXPECT_FLOAT_EQ(result[1].item<float>(), 1);
}

}  // namespace
