// A convolution relates an image, a weight and features. Each function here computes one of them,
// with the given sizes, from the other two. Its derivatives are the other two functions, so every
// order of derivative runs on the same kernels. The caller has checked all arguments.
#pragma once

#include "aten/ops/convolution/sliding.h"
#include "aten/tensor.h"

namespace at::ops {

struct Convolution {
  // Its padding comes before the image. The sizes imply the padding after it.
  Sliding sliding;
  int64_t groups;
  // The layout of every result.
  bool channels_last;

  // `bias` may be undefined.
  Tensor features(IntArrayRef sizes, const Tensor& image, const Tensor& weight,
                  const Tensor& bias = {}) const;
  Tensor image(IntArrayRef sizes, const Tensor& features, const Tensor& weight,
               const Tensor& bias = {}) const;
  Tensor weight(IntArrayRef sizes, const Tensor& image, const Tensor& features) const;
};

// The gradient of a bias with this many channels.
Tensor bias_gradient(const Tensor& grad, int64_t channels);

}  // namespace at::ops
