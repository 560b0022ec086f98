#include <cstring>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "ATen/TensorIndexing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace {

using testing::AllOf;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::ThrowsMessage;
using torch::Tensor;
using torch::indexing::Ellipsis;
using torch::indexing::None;
using torch::indexing::Slice;
using torch::indexing::TensorIndex;
using Numbers = std::vector<int64_t>;
using Subscripts = std::vector<TensorIndex>;

Tensor longs(const Numbers& numbers) { return torch::tensor(numbers, torch::kLong); }

// 0, 1, 2, ...
Tensor ramp(torch::IntArrayRef sizes, torch::Dtype dtype = torch::kDouble) {
  const Tensor result = torch::empty(sizes, dtype);
  return result.copy_(torch::arange(result.numel()).view(sizes));
}

Numbers elements(const Tensor& tensor) {
  const Tensor flat = tensor.detach().to(torch::kLong).contiguous();
  return {flat.data_ptr<int64_t>(), flat.data_ptr<int64_t>() + flat.numel()};
}

bool same_bits(const Tensor& a, const Tensor& b) {
  return a.sizes() == b.sizes() && a.dtype() == b.dtype() &&
         std::memcmp(a.contiguous().data_ptr(), b.contiguous().data_ptr(), a.nbytes()) == 0;
}

std::string text_of(const Subscripts& subscripts) {
  Subscripts printable;
  for (const TensorIndex& index : subscripts) {
    printable.push_back(index.is_tensor() ? TensorIndex(-index.tensor().numel()) : index);
  }
  return (std::ostringstream() << printable).str();
}

class ThreadCount {
 public:
  explicit ThreadCount(int count) { at::set_num_threads(count); }
  ~ThreadCount() { at::set_num_threads(before_); }

 private:
  int before_ = at::get_num_threads();
};

// Each row has what PyTorch gives for arange(24).view(2, 3, 4) with these subscripts.
struct Expression {
  Subscripts subscripts;
  Numbers sizes;
  Numbers elements;
  bool is_view;
};

std::vector<Expression> expressions() {
  const Tensor mask = ramp({3, 4}).remainder(5) == 0;
  return {
      {{1, -1}, {4}, {20, 21, 22, 23}, true},
      {{"...", 2}, {2, 3}, {2, 6, 10, 14, 18, 22}, true},
      {{Ellipsis}, {2, 3, 4}, elements(ramp({24})), true},
      {{Slice(), 0, Slice(1, None, 2)}, {2, 2}, {1, 3, 13, 15}, true},
      {{None, 0, None, Slice(-2, 99), -4}, {1, 1, 2}, {4, 8}, true},
      {{Slice(2, 1)}, {0, 3, 4}, {}, true},
      {{0, "...", 1, None}, {3, 1}, {1, 5, 9}, true},
      {{"...", 1, 1, 0, "..."}, {}, {16}, true},
      {{torch::tensor(1), 0}, {4}, {12, 13, 14, 15}, true},
      {{true, 0, 0}, {1, 4}, {0, 1, 2, 3}, false},
      {{0, false}, {0, 3, 4}, {}, false},
      {{1, torch::tensor(true), 2}, {1, 4}, {20, 21, 22, 23}, false},
      {{longs({1, -1, 0}), 2, 3}, {3}, {23, 23, 11}, false},
      {{Slice(), longs({2, 0}), longs({1}).to(torch::kInt)}, {2, 2}, {9, 1, 21, 13}, false},
      {{longs({0, 1}), Slice(), longs({3, 0})}, {2, 3}, {3, 7, 11, 12, 16, 20}, false},
      {{0, Slice(), longs({3, 0})}, {3, 2}, {3, 0, 7, 4, 11, 8}, false},
      {{Slice(), longs({2, 0, 1}), None, longs({-1})}, {3, 2, 1}, {11, 23, 3, 15, 7, 19}, false},
      {{1, longs({0, 2}).view({2, 1}), longs({1, 3})}, {2, 2}, {13, 15, 21, 23}, false},
      {{"...", 1, longs({0, 1, 2, 3}).view({2, 2}).t()},
       {2, 2, 2},
       {4, 6, 5, 7, 16, 18, 17, 19},
       false},
      {{"...", mask}, {2, 3}, {0, 5, 10, 12, 17, 22}, false},
      {{longs({1, 0, 1}), mask, None}, {3, 1}, {12, 5, 22}, false},
      {{Slice(1), mask.select(1, 0), Slice(None, 2)}, {1, 1, 2}, {12, 13}, false},
      {{Slice(), longs({})}, {2, 0, 4}, {}, false},
  };
}

TEST(Subscripts, SelectWhatPyTorchSelects) {
  for (const Expression& expression : expressions()) {
    SCOPED_TRACE(text_of(expression.subscripts));
    const Tensor x = ramp({2, 3, 4});
    const Tensor y = x.index(expression.subscripts);
    EXPECT_EQ(y.sizes().vec(), expression.sizes);
    EXPECT_EQ(elements(y), expression.elements);
    EXPECT_EQ(y.is_alias_of(x), expression.is_view);
    EXPECT_FALSE(y.is_same(x));
  }
}

TEST(Subscripts, WriteAndDifferentiateWhatTheySelect) {
  for (const Expression& expression : expressions()) {
    SCOPED_TRACE(text_of(expression.subscripts));
    Numbers written = elements(ramp({24}));
    Numbers picks(24);
    Numbers survives(24, 1);
    for (size_t i = 0; i < expression.elements.size(); ++i) {
      written[expression.elements[i]] = 100 + i;
      ++picks[expression.elements[i]];
      survives[expression.elements[i]] = 0;
    }
    const Tensor x = ramp({2, 3, 4}).requires_grad_();
    x.index(expression.subscripts).sum().backward();
    EXPECT_EQ(elements(x.grad()), picks);

    x.mutable_grad().reset();
    const Tensor values = (ramp(expression.sizes) + 100).requires_grad_();
    const Tensor y = x.clone().index_put_(expression.subscripts, values);
    y.sum().backward();
    EXPECT_EQ(elements(y), written);
    EXPECT_EQ(elements(x.grad()), survives);
    EXPECT_EQ(elements(values.grad()), Numbers(values.numel(), 1));
  }
}

TEST(Subscripts, BroadcastAndConvertTheValues) {
  const Tensor x = torch::zeros({2, 3}, torch::kInt);
  x.index_put_({Slice(), longs({0, 2})}, 7.9);
  x.index_put_({1}, ramp({1, 1, 3}));
  x.index_put_({x == 7}, torch::tensor(-1.5));
  x.index_put_({false}, ramp({5}));
  EXPECT_THAT(elements(x), ElementsAreArray({-1, 0, -1, 0, 1, 2}));
  x.index_put_({true}, ramp({3}));
  x.index_put_({longs({0})}, ramp({1, 1, 1, 3}, torch::kInt) + 5);
  EXPECT_THAT(elements(x), ElementsAreArray({5, 6, 7, 0, 1, 2}));
}

TEST(Subscripts, RejectBadOnesBeforeWriting) {
  struct Case {
    Subscripts subscripts;
    const char* message;
  };
  const Case cases[] = {
      {{}, "empty list"},
      {{0, 0, 0}, "too many indices for tensor of dimension 2"},
      {{"...", "...", 0}, "too many indices"},
      {{Slice(), -4}, "index -4 is out of bounds for dimension 1 with size 3"},
      {{Slice(None, None, -1)}, "greater than zero, got -1"},
      {{longs({0, 1, 2})}, "index 2 is out of bounds for dimension 0 with size 2"},
      {{longs({0, 1}), longs({0, -4})}, "index -4 is out of bounds for dimension 1 with size 3"},
      {{longs({0, INT64_MIN})}, "index -9223372036854775808 is out of bounds"},
      {{longs({0, 1}), longs({0, 1, 2})}, "[2], [3]"},
      {{torch::ones({3}, torch::kBool)}, "mask [3] does not match"},
      {{torch::zeros({1})}, "got Float"},
      {{Tensor()}, "undefined"},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.message);
    const Tensor x = ramp({2, 3});
    EXPECT_THAT([&] { x.index(c.subscripts); },
                ThrowsMessage<c10::Error>(AllOf(HasSubstr("index: "), HasSubstr(c.message))));
    EXPECT_THAT([&] { x.index_put_(c.subscripts, -1); },
                ThrowsMessage<c10::Error>(AllOf(HasSubstr("index_put_: "), HasSubstr(c.message))));
    EXPECT_EQ(elements(x), elements(ramp({6})));
  }
  EXPECT_THROW(ramp({2}).index({longs({2})}), c10::IndexError);
  EXPECT_THROW(Slice(0, 1, 0), c10::ValueError);
  EXPECT_THROW(TensorIndex(".."), c10::ValueError);
}

TEST(Subscripts, Print) {
  EXPECT_EQ(text_of({None, Ellipsis, -2, true, Slice(1, 5, 2)}), "(None, ..., -2, true, 1:5:2)");
}

TEST(IndexPut, AccumulatesOncePerOccurrence) {
  Tensor counts = torch::zeros({4});
  counts.index_put_({longs({2, 2, -2, 0})}, torch::tensor(2.0), /*accumulate=*/true);
  EXPECT_THAT(elements(counts), ElementsAreArray({2, 0, 6, 0}));
}

TEST(IndexPut, RefusesAnIndexThatItWouldOverwrite) {
  const Tensor x = longs({1, 0});
  EXPECT_THROW(x.index_put_({x}, 1000000), c10::Error);
  // Gaps hide the overlap from the check, so the indices must be read before the write.
  const Tensor y = longs({2, 0, 1, 0});
  y.index_put_({y.index({Slice(None, None, 2)})}, 1000000);
  EXPECT_THAT(elements(y), ElementsAreArray({2, 1000000, 1000000, 0}));
}

TEST(IndexGradient, CoversUnindexedDimsLongerThan65535) {
  constexpr int64_t kLength = 70001;
  const Tensor weight = ramp({kLength, 1}) + 1;
  const Tensor want = weight * longs({1, 0, 2});

  const Tensor outer = torch::zeros({kLength, 3}, torch::kDouble).requires_grad_();
  (outer.index({Slice(), longs({2, 0, 2})}) * weight).sum().backward();
  EXPECT_TRUE(torch::equal(outer.grad(), want));

  const Tensor inner = torch::zeros({3, kLength}, torch::kDouble).requires_grad_();
  (inner.index({longs({2, 0, 2})}) * weight.t()).sum().backward();
  EXPECT_TRUE(torch::equal(inner.grad(), want.t()));

  const Tensor between = torch::zeros({1, kLength, 3}, torch::kDouble).requires_grad_();
  (between.index({longs({0}), Slice(), longs({2, 0, 2})}) * weight.t()).sum().backward();
  EXPECT_TRUE(torch::equal(between.grad()[0], want));
}

TEST(IndexGradient, SumsHalvesInFloat) {
  const Tensor x = torch::zeros({2}, torch::kHalf).requires_grad_();
  x.index({torch::ones({4096}, torch::kLong)}).backward(torch::ones({4096}, torch::kHalf));
  EXPECT_THAT(elements(x.grad()), ElementsAreArray({0, 4096}));
}

// x[:, rows] of a {batches, size, width} tensor.
struct Shape {
  int64_t batches;
  int64_t size;
  int64_t width;
  int64_t count;
  // The rows are drawn from this many.
  int64_t distinct;
};

// One shape for each way to share the work, then random ones.
std::vector<Shape> shapes() {
  std::vector<Shape> result = {
      {1, 3001, 67, 2000, 3001}, {1, 50, 64, 3000, 3},     {1, 200000, 1, 60000, 200000},
      {1, 9, 1, 60000, 1},       {3, 2100, 65, 900, 2100}, {4001, 9, 1, 5, 9},
      {1, 2, 70001, 1, 2},       {2, 700, 257, 300, 20},
  };
  std::mt19937 random(7);
  const auto up_to = [&](int64_t most) { return static_cast<int64_t>(random() % most) + 1; };
  for (int i = 0; i < 30; ++i) {
    const int64_t size = up_to(1500);
    result.push_back({up_to(5), size, up_to(40), up_to(2000), up_to(size)});
  }
  return result;
}

// Adds in the order of the indices, in float. Without `adds`, the last write wins.
Tensor plain_scatter(const Shape& shape, const Tensor& rows, const Tensor& values, bool adds) {
  const Tensor table = torch::zeros({shape.batches, shape.size, shape.width});
  auto to = table.accessor<float, 3>();
  const auto from = values.accessor<float, 3>();
  for (int64_t b = 0; b < shape.batches; ++b) {
    for (int64_t i = 0; i < shape.count; ++i) {
      auto row = to[b][(rows.data_ptr<int64_t>()[i] + shape.size) % shape.size];
      for (int64_t c = 0; c < shape.width; ++c) row[c] = (adds ? row[c] : 0) + from[b][i][c];
    }
  }
  return table;
}

TEST(IndexGradient, HasTheBitsOfAPlainLoopAtAnyThreadCount) {
  torch::manual_seed(3);
  for (const Shape& shape : shapes()) {
    const Numbers sizes = {shape.batches, shape.count, shape.width};
    SCOPED_TRACE(testing::PrintToString(sizes));
    const Tensor rows = torch::randint(shape.distinct, {shape.count}, torch::kLong) -
                        torch::randint(2, {shape.count}, torch::kLong) * shape.size;
    const Tensor dense = torch::randn(sizes);
    const Tensor repeated = torch::randn({1}).expand(sizes);
    const Tensor transposed = dense.transpose(1, 2).contiguous().transpose(1, 2);
    const Tensor x = torch::zeros({shape.batches, shape.size, shape.width}).requires_grad_();
    for (const Tensor& grad : {dense, repeated, transposed}) {
      const Tensor sums = plain_scatter(shape, rows, grad, /*adds=*/true);
      const Tensor last = plain_scatter(shape, rows, grad, /*adds=*/false);
      for (const int threads : {1, 2, 5}) {
        const ThreadCount thread_count(threads);
        x.mutable_grad().reset();
        x.index({Slice(), rows}).backward(grad);
        EXPECT_TRUE(same_bits(x.grad(), sums)) << threads;
        const Tensor zeros = torch::zeros_like(x);
        EXPECT_TRUE(same_bits(zeros.index_put({std::nullopt, rows}, grad, true), sums)) << threads;
        EXPECT_TRUE(same_bits(zeros.index_put_({Slice(), rows}, grad), last)) << threads;
      }
    }
  }
}

TEST(Mask, SelectsTheSameAtAnyThreadCountAndDensity) {
  torch::manual_seed(5);
  for (const double density : {0.0001, 0.5, 1.0}) {
    const Tensor mask = torch::rand({331, 499}) < density;
    Numbers want;
    for (int64_t i = 0; i < mask.numel(); ++i) {
      if (mask.data_ptr<bool>()[i]) want.push_back(i);
    }
    for (const int threads : {1, 2, 5}) {
      const ThreadCount thread_count(threads);
      EXPECT_EQ(elements(ramp(mask.sizes()).index({mask})), want);
      EXPECT_EQ(elements((mask.nonzero() * longs({499, 1})).sum(1)), want);
    }
  }
}

}  // namespace
