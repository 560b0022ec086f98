// What every initialiser promises about the parameter that it writes to. nn/testing compares their
// values with PyTorch's.

#include "nn/init.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace torch::nn::init {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using MaybeGenerator = const std::optional<Generator>&;

struct Initialiser {
  const char* name;
  Tensor (*run)(const Tensor&, MaybeGenerator);
  bool is_random = true;
  std::vector<int64_t> sizes = {6, 5};
};

std::vector<Initialiser> initialisers() {
  return {
      {"constant", [](const Tensor& t, MaybeGenerator) { return constant_(t, 2); }, false},
      {"ones", [](const Tensor& t, MaybeGenerator) { return ones_(t); }, false},
      {"zeros", [](const Tensor& t, MaybeGenerator) { return zeros_(t); }, false},
      {"eye", [](const Tensor& t, MaybeGenerator) { return eye_(t); }, false},
      {"dirac", [](const Tensor& t, MaybeGenerator) { return dirac_(t); }, false, {4, 3, 3}},
      {"uniform", [](const Tensor& t, MaybeGenerator g) { return uniform_(t, 0, 1, g); }},
      {"normal", [](const Tensor& t, MaybeGenerator g) { return normal_(t, 0, 1, g); }},
      {"trunc_normal",
       [](const Tensor& t, MaybeGenerator g) { return trunc_normal_(t, 0, 1, -1, 1, g); }},
      {"trunc_normal_tail",
       [](const Tensor& t, MaybeGenerator g) { return trunc_normal_(t, 0, 1, 1, 3, g); }},
      {"xavier_uniform",
       [](const Tensor& t, MaybeGenerator g) { return xavier_uniform_(t, 1, g); }},
      {"xavier_normal", [](const Tensor& t, MaybeGenerator g) { return xavier_normal_(t, 1, g); }},
      {"kaiming_uniform",
       [](const Tensor& t, MaybeGenerator g) { return kaiming_uniform_(t, 0, kFanIn, kReLU, g); }},
      {"kaiming_normal",
       [](const Tensor& t, MaybeGenerator g) { return kaiming_normal_(t, 0, kFanIn, kReLU, g); }},
      {"orthogonal", [](const Tensor& t, MaybeGenerator g) { return orthogonal_(t, 1, g); }},
      {"sparse", [](const Tensor& t, MaybeGenerator g) { return sparse_(t, 0.5, 1, g); }},
  };
}

// No initialiser above leaves this value.
constexpr double kUnwritten = 99;

class EveryInitialiser : public testing::TestWithParam<Initialiser> {
 protected:
  static Tensor make_parameter() {
    return torch::full(GetParam().sizes, kUnwritten, requires_grad());
  }
  static Tensor run(const Tensor& tensor, MaybeGenerator generator = std::nullopt) {
    return GetParam().run(tensor, generator);
  }
};

TEST_P(EveryInitialiser, WritesToTheSameLeaf) {
  const Tensor parameter = make_parameter();
  const void* const data = parameter.data_ptr();
  const int64_t version = parameter._version();

  EXPECT_TRUE(run(parameter).is_same(parameter));

  EXPECT_EQ(parameter.data_ptr(), data);
  EXPECT_FALSE(parameter.eq(kUnwritten).any().item<bool>());
  EXPECT_TRUE(parameter.is_leaf());
  EXPECT_TRUE(parameter.requires_grad());
  EXPECT_FALSE(parameter.grad_fn());
  EXPECT_GT(parameter._version(), version);
  (parameter * 3).sum().backward();
  EXPECT_TRUE(parameter.grad().equal(torch::full(GetParam().sizes, 3.0)));
}

TEST_P(EveryInitialiser, InvalidatesAGraphThatSavedTheOldValues) {
  const Tensor parameter = make_parameter();
  const Tensor loss = (parameter * parameter).sum();
  run(parameter);
  EXPECT_THROW(loss.backward(), c10::Error);
}

TEST_P(EveryInitialiser, WritesThroughAViewAndNowhereElse) {
  std::vector<int64_t> sizes = GetParam().sizes;
  sizes.push_back(2);
  const Tensor parameter = torch::full(sizes, kUnwritten, requires_grad());
  run(parameter.select(-1, 1));
  EXPECT_TRUE(parameter.select(-1, 0).eq(kUnwritten).all().item<bool>());
  EXPECT_FALSE(parameter.select(-1, 1).eq(kUnwritten).any().item<bool>());
  EXPECT_TRUE(parameter.is_leaf());
}

TEST_P(EveryInitialiser, RestoresGradModeEvenAfterAnError) {
  // An inference tensor passes the initialiser's own checks, and fails at the write.
  const Tensor unwritable = [] {
    const InferenceMode inference;
    return torch::zeros(GetParam().sizes);
  }();
  for (const bool is_enabled : {true, false}) {
    const AutoGradMode mode(is_enabled);
    run(make_parameter());
    EXPECT_EQ(GradMode::is_enabled(), is_enabled);
    EXPECT_THROW(run(unwritable), c10::Error);
    EXPECT_EQ(GradMode::is_enabled(), is_enabled);
  }
}

TEST_P(EveryInitialiser, DrawsFromTheGivenGeneratorAlone) {
  manual_seed(1);
  const Tensor from_default = run(make_parameter());
  manual_seed(2);
  const Tensor first_draw = torch::rand({4});

  manual_seed(2);
  EXPECT_TRUE(run(make_parameter(), at::detail::createCPUGenerator(1)).equal(from_default));
  EXPECT_EQ(run(make_parameter(), at::detail::createCPUGenerator(3)).equal(from_default),
            !GetParam().is_random);
  EXPECT_TRUE(torch::rand({4}).equal(first_draw));
}

TEST_P(EveryInitialiser, AcceptsAnEmptyTensor) {
  for (const size_t dim : {0, 1}) {
    std::vector<int64_t> sizes = GetParam().sizes;
    sizes[dim] = 0;
    EXPECT_EQ(run(torch::empty(sizes, requires_grad())).sizes(), IntArrayRef(sizes));
  }
}

TEST_P(EveryInitialiser, KeepsAHalfPrecisionDtype) {
  const Tensor parameter = run(torch::full(GetParam().sizes, kUnwritten, kBFloat16));
  EXPECT_EQ(parameter.scalar_type(), kBFloat16);
  EXPECT_TRUE(parameter.abs().lt(10).all().item<bool>());
}

INSTANTIATE_TEST_SUITE_P(Init, EveryInitialiser, testing::ValuesIn(initialisers()),
                         [](const auto& info) { return std::string(info.param.name); });

TEST(Init, OrthogonalIsOrthogonalToThePrecisionOfItsDtype) {
  std::mt19937 random(1);
  manual_seed(1);
  for (int trial = 0; trial < 20; ++trial) {
    const int64_t rows = 1 + random() % 70;
    const int64_t columns = 1 + random() % 70;
    const Tensor matrix = orthogonal_(torch::empty({rows, columns}, kDouble), 2);
    const Tensor gram = rows < columns ? matrix.mm(matrix.t()) : matrix.t().mm(matrix);
    const Tensor error = gram - 4 * eye_(torch::empty_like(gram));
    EXPECT_LT(error.abs().max().item<double>(), 1e-13) << matrix.sizes();
  }
}

TEST(Init, TruncNormalHasTheBoundsAndTheMeanOfItsDistribution) {
  std::mt19937 random(2);
  manual_seed(2);
  const auto density = [](double z) { return std::exp(-z * z / 2) / std::sqrt(2 * M_PI); };
  const auto below = [](double z) { return std::erfc(-z / std::sqrt(2)) / 2; };
  for (int trial = 0; trial < 20; ++trial) {
    const double a = std::uniform_real_distribution(-3.0, 2.0)(random);
    const double b = a + std::uniform_real_distribution(0.1, 3.0)(random);
    SCOPED_TRACE(c10::str(a, " to ", b));
    const Tensor z =
        (trunc_normal_(torch::empty({4000}, kDouble), 5, 2, 5 + 2 * a, 5 + 2 * b) - 5) / 2;
    EXPECT_GE(z.min().item<double>(), a);
    EXPECT_LE(z.max().item<double>(), b);
    EXPECT_NEAR(z.mean().item<double>(), (density(a) - density(b)) / (below(b) - below(a)), 0.05);
  }
}

TEST(Init, ErrorsNameTheFunctionAndTheValues) {
  const Tensor vector = torch::zeros({5});
  const std::vector<std::pair<const char*, std::function<void()>>> cases = {
      {"eye_: the tensor must have 2 dimensions, got sizes [5]", [&] { eye_(vector); }},
      {"dirac_: the tensor must have 3, 4 or 5", [&] { dirac_(vector); }},
      {"xavier_normal_: the tensor must have at least 2", [&] { xavier_normal_(vector); }},
      {"kaiming_uniform_: the tensor must have at least 2", [&] { kaiming_uniform_(vector); }},
      {"orthogonal_: the tensor must have at least 2", [&] { orthogonal_(vector); }},
      {"sparse_: sparsity must be in [0, 1], got 2", [&] { sparse_(vector.view({5, 1}), 2); }},
      {"got mean=0 and std=0", [&] { trunc_normal_(vector, 0, 0); }},
      {"got a=2 and b=1", [&] { trunc_normal_(vector, 0, 1, 2, 1); }},
      {"nearly every draw from [1, 1e+09]", [&] { trunc_normal_(vector, 0, 1, 1, 1e9); }},
  };
  for (const auto& [message, action] : cases) {
    EXPECT_THAT(action, ThrowsMessage<c10::Error>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace torch::nn::init
