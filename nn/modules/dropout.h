// Dropout: in training, zeroes each element with probability p, and scales the rest by 1 / (1 - p).
#pragma once

#include "nn/cloneable.h"
#include "nn/torch_arg.h"

namespace torch::nn {

struct DropoutOptions {
  DropoutOptions(double p = 0.5) : p_(p) {}
  TORCH_ARG(double, p);
  TORCH_ARG(bool, inplace) = false;
};

class DropoutImpl : public Cloneable<DropoutImpl> {
 public:
  DropoutImpl(double p);
  explicit DropoutImpl(const DropoutOptions& options = {});

  Tensor forward(const Tensor& input);
  void reset() override;
  void pretty_print(std::ostream& stream) const override;

  DropoutOptions options;
};
TORCH_MODULE(Dropout);

namespace functional {

struct DropoutFuncOptions {
  TORCH_ARG(double, p) = 0.5;
  TORCH_ARG(bool, training) = true;
  TORCH_ARG(bool, inplace) = false;
};

Tensor dropout(const Tensor& input, const DropoutFuncOptions& options = {});

}  // namespace functional
}  // namespace torch::nn
