#include <cstdint>
#include <functional>
#include <string>

#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace {

using torch::Tensor;

TEST(Convolution, ErrorsNameTheOperatorAndTheValues) {
  const Tensor image = at::ones({1, 4, 5, 5});
  const Tensor weight = at::ones({2, 4, 3, 3});
  struct Case {
    std::function<void()> call;
    const char* want;
  };
  const Case cases[] = {
      {[&] { at::conv2d(image, at::ones({2, 3, 3, 3})); },
       "conv2d: a weight of sizes [2, 3, 3, 3] in 1 groups needs an input with 3 channels"},
      {[&] { at::conv2d(image, weight, at::ones({3})); },
       "conv2d: the bias must have sizes [2], got [3]"},
      {[&] { at::conv2d(image, weight, {}, 1, 1, 4); },
       "conv2d: a kernel of sizes [3, 3] with dilation [4, 4] does not fit"},
      {[&] { at::conv2d(image, weight, {}, 2, "same"); },
       R"(conv2d: padding "same" needs a stride of 1, got [2, 2])"},
      {[&] { at::im2col(image, {1, 1}, {1, 1}, {INT64_MAX, 0}, {1, 1}); },
       "im2col: the size 9223372036854775807 * 2 + 5 overflows"},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.want);
    std::string message;
    try {
      c.call();
    } catch (const c10::Error& error) {
      message = error.what();
    }
    EXPECT_NE(message.find(c.want), std::string::npos) << message;
  }
}

TEST(Convolution, TakesHugeStepsThroughHugePadding) {
  constexpr int64_t kHuge = int64_t{1} << 60;
  for (const int64_t channels : {1, 16}) {
    SCOPED_TRACE(channels);
    const Tensor image = at::ones({1, channels, 2}).requires_grad_();
    const Tensor weight = at::ones({channels, 1, 2}).requires_grad_();
    const Tensor result = at::conv1d(image, weight, {}, kHuge, kHuge, 1, channels);
    // Only the middle one of three positions meets the image.
    ASSERT_EQ(result.sizes(), at::IntArrayRef({1, channels, 3}));
    EXPECT_TRUE(at::equal(result.select(2, 1), at::full({1, channels}, 2.0)));
    EXPECT_EQ(result.sum().item<double>(), 2.0 * static_cast<double>(channels));
    result.sum().backward();
    EXPECT_TRUE(at::equal(image.grad(), at::ones_like(image)));
    EXPECT_TRUE(at::equal(weight.grad(), at::ones_like(weight)));
  }
}

TEST(Convolution, KeepsFloatVolumesChannelsLast) {
  const Tensor volume = at::ones({2, 3, 4, 4, 4}).contiguous(at::MemoryFormat::ChannelsLast3d);
  EXPECT_EQ(at::conv3d(volume, at::ones({5, 3, 3, 3, 3})).strides(),
            at::IntArrayRef({40, 1, 20, 10, 5}));
}

TEST(Convolution, HalfTypesAccumulateInFloat) {
  for (const at::ScalarType dtype : {at::kHalf, at::kBFloat16}) {
    const Tensor ones = at::ones({1, 1, 4096}, dtype);
    EXPECT_EQ(at::conv1d(ones, ones).item<float>(), 4096);
  }
}

}  // namespace
