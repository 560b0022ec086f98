// Shorthand for the tests of this package.
#pragma once

#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace torch::autograd {

inline Tensor leaf(const std::vector<double>& data) {
  return torch::tensor(data, kDouble).requires_grad_();
}

inline std::vector<double> values(const Tensor& tensor) {
  const Tensor flat = tensor.detach().to(kDouble).contiguous();
  return {flat.data_ptr<double>(), flat.data_ptr<double>() + flat.numel()};
}

inline auto throws(const char* text) {
  return testing::ThrowsMessage<c10::Error>(testing::HasSubstr(text));
}

}  // namespace torch::autograd
