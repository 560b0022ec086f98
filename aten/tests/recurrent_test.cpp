// What recorded cases cannot show of the recurrent operators: writes to results, and errors.

#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace {

using torch::Tensor;

TEST(Lstm, KeepsItsGradientWhenResultsAreOverwritten) {
  torch::manual_seed(1);
  const Tensor input = torch::randn({5, 2, 3}).requires_grad_();
  const Tensor state = torch::randn({1, 2, 4});
  const std::vector params{torch::randn({16, 3}), torch::randn({16, 4})};
  const auto gradient = [&](bool in_place) {
    const auto [output, hidden, cell] =
        at::lstm(input, {state, state}, params, false, 1, 0, true, false, false);
    const auto twice = [&](const Tensor& x) { return (in_place ? x.mul_(2) : x * 2).sum(); };
    return torch::autograd::grad({twice(output) + twice(hidden) + twice(cell)}, {input})[0];
  };
  EXPECT_TRUE(gradient(true).equal(gradient(false)));
}

TEST(Gru, NamesWhatDoesNotFit) {
  struct Case {
    std::vector<int64_t> batch_sizes, state;
    std::vector<Tensor> params;
    const char* message;
  };
  const Tensor w_ih = torch::zeros({6, 4});
  const Tensor w_hh = torch::zeros({6, 2});
  const Case cases[] = {
      {{1, 2}, {1, 2, 2}, {w_ih, w_hh}, "gru: batch_sizes must be sorted in decreasing order"},
      {{2, 2}, {1, 2, 2}, {w_ih, w_hh}, "gru: batch_sizes [2, 2] add up to more than the 3 rows"},
      {{2, -1}, {1, 2, 2}, {w_ih, w_hh}, "gru: batch_sizes must be at least 0, got [2, -1]"},
      {{2, 1}, {1, 1, 2}, {w_ih, w_hh}, "gru: expected a hidden state of sizes [2, 2], got [1, 2]"},
      {{2, 1}, {2, 2, 2}, {w_ih, w_hh}, "gru: expected a state for each of 1 layers"},
      {{2, 1}, {1, 2, 2}, {w_ih}, "gru: expected 2 params for each of 1 layers"},
      {{2, 1}, {1, 2, 2}, {w_ih, w_ih}, "gru: expected w_hh of sizes [6, 2], got [6, 4]"},
  };
  for (const Case& c : cases) {
    const auto call = [&] {
      at::gru(torch::zeros({3, 4}), at::tensor(at::IntArrayRef(c.batch_sizes)),
              torch::zeros(c.state), c.params, false, 1, 0, false, false);
    };
    EXPECT_THAT(call, testing::ThrowsMessage<c10::Error>(testing::HasSubstr(c.message)));
  }
}

}  // namespace
