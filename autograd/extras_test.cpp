#include "autograd/extras/checkpoint.h"
#include "autograd/extras/gradcheck.h"
#include "autograd/extras/graphviz.h"
#include "autograd/testing.h"

namespace torch::autograd {
namespace {

TEST(Checkpoint, GivesTheSameGradientsAndLeavesTheRandomStreamAlone) {
  const auto run = [](bool checkpoints) {
    torch::manual_seed(3);
    const Tensor x = leaf({0.1, 0.2, 0.3, 0.4});
    const Tensor weight = leaf({2});
    const auto block = [weight](const variable_list& in) {
      return torch::dropout((in[0] * weight).sin().exp_(), 0.3, true);
    };
    (checkpoints ? checkpoint(block, {x})[0] : block({x})).sum().backward();
    return values(torch::cat({x.grad(), weight.grad(), torch::rand(1, kDouble)}));
  };
  EXPECT_EQ(run(true), run(false));
}

TEST(Checkpoint, KeepsNoActivation) {
  Tensor activation;
  const Tensor y = checkpoint(
      [&](const variable_list& x) {
        activation = x[0] * 2;
        return activation.sin();
      },
      {leaf({1})})[0];
  EXPECT_EQ(activation.use_count(), 1);
}

TEST(Checkpoint, NestsAndHasSecondDerivatives) {
  const auto inner = [](const variable_list& x) { return x[0].sin().exp(); };
  const auto outer = [=](const variable_list& x) {
    return checkpoint(inner, {x[0].cos()})[0] * x[0];
  };
  EXPECT_TRUE(gradgradcheck([=](const variable_list& x) { return checkpoint(outer, x); },
                            {leaf({0.5, 1})}));
}

TEST(Checkpoint, NoticesAChangedParameter) {
  const Tensor weight = leaf({2});
  const Tensor y =
      checkpoint([=](const variable_list& x) { return x[0] * weight; }, {leaf({1})})[0];
  weight.detach().add_(1);
  EXPECT_THAT([&] { y.backward(); }, throws("modified by an inplace operation"));
}

TEST(Graphviz, ListsNodesAndEscapesNames) {
  const Tensor x = leaf({1, 2});
  EXPECT_EQ(to_graphviz({x * x}, {{R"(a"b\)", x}}), R"(digraph {
  node [shape=box];
  n0 [label="MulBackward0"];
  n1 -> n0 [label="[2]"];
  n1 -> n0 [label="[2]"];
  n1 [label="a\"b\\"];
}
)");
}

}  // namespace
}  // namespace torch::autograd
