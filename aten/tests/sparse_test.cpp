#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using torch::Tensor;

Tensor longs(const std::vector<int64_t>& numbers) { return torch::tensor(numbers, torch::kLong); }

std::vector<double> elements(const Tensor& tensor) {
  const Tensor flat = tensor.detach().to_dense().to(torch::kDouble).contiguous();
  return {flat.data_ptr<double>(), flat.data_ptr<double>() + flat.numel()};
}

Tensor look_up(const Tensor& table, const Tensor& rows, int64_t padding_idx = -1) {
  return torch::embedding(table, rows, padding_idx, /*scale_grad_by_freq=*/false, /*sparse=*/true);
}

// {2, 0, 4, 0}, with two entries for the 4.
Tensor example() {
  return torch::sparse_coo_tensor(longs({2, 0, 2}).view({1, 3}), torch::tensor({1.0, 2.0, 3.0}), 4);
}

TEST(SparseGradient, AccumulatesOverUsesAndPasses) {
  const Tensor table = torch::zeros({4, 1}).requires_grad_();
  for (int pass = 0; pass < 2; ++pass) {
    (look_up(table, longs({3, 0, 3})).sum() + look_up(table, longs({1, 0}), 0).sum()).backward();
  }
  ASSERT_TRUE(table.grad().is_sparse());
  EXPECT_THAT(elements(table.grad()), ElementsAre(2, 2, 0, 4));

  table.grad().zero_();
  EXPECT_EQ(table.grad()._nnz(), 0);
  look_up(table, longs({2})).sum().backward();
  EXPECT_THAT(elements(table.grad()), ElementsAre(0, 0, 1, 0));
}

TEST(SparseGradient, BecomesDenseBesideADenseOne) {
  const Tensor table = torch::zeros({3, 1}).requires_grad_();
  look_up(table, longs({1})).sum().backward();
  table.sum().backward();
  (look_up(table, longs({2})).sum() + table.sum()).backward();
  look_up(table, longs({2})).sum().backward();
  EXPECT_FALSE(table.grad().is_sparse());
  EXPECT_THAT(elements(table.grad()), ElementsAre(2, 3, 4));
}

TEST(SparseGradient, OutlivesChangesToTheIndicesAndTheIncomingGradient) {
  const Tensor table = torch::zeros({3, 1}).requires_grad_();
  const Tensor rows = longs({1});
  const Tensor incoming = torch::ones({1, 1});
  look_up(table, rows).backward(incoming);
  rows.fill_(2);
  incoming.fill_(5);
  EXPECT_THAT(elements(table.grad()), ElementsAre(0, 1, 0));
}

TEST(SparseGradient, EqualsTheDenseOneForBagsAndGather) {
  torch::manual_seed(11);
  const Tensor table = torch::randn({50, 19}, torch::kDouble).requires_grad_();
  const auto expect_same = [&](const auto& forward) {
    const Tensor incoming = torch::randn_like(forward(false));
    const Tensor sparse = torch::autograd::grad({forward(true)}, {table}, {incoming})[0];
    const Tensor dense = torch::autograd::grad({forward(false)}, {table}, {incoming})[0];
    ASSERT_TRUE(sparse.is_sparse());
    EXPECT_TRUE(torch::allclose(sparse.to_dense(), dense));
    EXPECT_TRUE(torch::allclose(sparse.coalesce().to_dense(), dense));
  };
  for (int round = 0; round < 10; ++round) {
    const Tensor rows = torch::randint(50, {40}, torch::kLong);
    const int64_t mode = round % 2;
    const Tensor weights = mode == 0 ? torch::randn({40}, torch::kDouble) : Tensor();
    expect_same([&](bool sparse) {
      return std::get<0>(torch::embedding_bag(table, rows, longs({0, round, 20, 20, 37}), false,
                                              mode, sparse, weights, round > 4, round));
    });
    expect_same([&](bool sparse) { return table.gather(0, rows.view({10, 4}), sparse); });
  }
}

TEST(Sparse, DrivesAStepWithMomentum) {
  const Tensor parameter = torch::ones({4});
  const Tensor momentum = example().clone();
  momentum.mul_(0.5).add_(example(), 2);
  parameter.add_(momentum, -0.5);
  EXPECT_TRUE(momentum.is_sparse());
  EXPECT_THAT(elements(parameter), ElementsAre(-1.5, 1, -4, 1));
  EXPECT_EQ(parameter._version(), 1);
  EXPECT_EQ(momentum._version(), 2);
}

TEST(Sparse, SharesItsValuesWithDataButNotWithAClone) {
  const Tensor sparse = example();
  const Tensor clone = sparse.clone();
  sparse.data().mul_(2);
  sparse._values().add_(1);
  EXPECT_THAT(elements(sparse), ElementsAre(5, 0, 10, 0));
  EXPECT_THAT(elements(clone), ElementsAre(2, 0, 4, 0));
}

TEST(Sparse, CarriesGradientsToItsValues) {
  const Tensor values = torch::ones({3}).requires_grad_();
  const auto make = [&] { return torch::sparse_coo_tensor(example()._indices(), values, 4); };
  make().to_dense().backward(torch::tensor({1.0, 2.0, 3.0, 4.0}));
  EXPECT_THAT(elements(values.grad()), ElementsAre(3, 1, 3));
  (make() * 2).coalesce().values().backward(torch::tensor({10.0, 100.0}));
  EXPECT_THAT(elements(values.grad()), ElementsAre(203, 21, 203));
}

TEST(Sparse, ChecksItsIndicesAtEachUse) {
  const Tensor sparse = example();
  sparse._indices()[0][2] = 4;
  const Tensor dense = torch::zeros({4});
  const auto is_out_of_bounds = ThrowsMessage<c10::IndexError>(HasSubstr("index 4"));
  EXPECT_THAT([&] { sparse.to_dense(); }, is_out_of_bounds);
  EXPECT_THAT([&] { sparse.coalesce(); }, is_out_of_bounds);
  EXPECT_THAT([&] { dense.add_(sparse); }, is_out_of_bounds);
  EXPECT_THAT(elements(dense), ElementsAre(0, 0, 0, 0));
}

TEST(Sparse, NamesWhatItCannotDo) {
  EXPECT_THAT([] { example().exp(); }, ThrowsMessage<c10::NotImplementedError>(HasSubstr("exp")));
  EXPECT_THAT([] { example() * example(); },
              ThrowsMessage<c10::NotImplementedError>(HasSubstr("mul")));
  EXPECT_THAT([] { example() + torch::ones({4}); },
              ThrowsMessage<c10::Error>(HasSubstr("add(sparse, dense)")));
  EXPECT_THROW(example().data_ptr(), c10::Error);
}

}  // namespace
