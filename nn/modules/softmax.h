// Softmax and its logarithm along one dimension, as modules and as functions.
#pragma once

#include <cstdint>
#include <optional>

#include "nn/cloneable.h"
#include "nn/torch_arg.h"

namespace torch::nn {

struct SoftmaxOptions {
  SoftmaxOptions(int64_t dim) : dim_(dim) {}
  TORCH_ARG(int64_t, dim);
};

class SoftmaxImpl : public detail::Stateless<SoftmaxImpl> {
 public:
  explicit SoftmaxImpl(int64_t dim);
  explicit SoftmaxImpl(const SoftmaxOptions& options);

  Tensor forward(const Tensor& input);
  void pretty_print(std::ostream& stream) const override;

  SoftmaxOptions options;
};
TORCH_MODULE(Softmax);

struct LogSoftmaxOptions {
  LogSoftmaxOptions(int64_t dim) : dim_(dim) {}
  TORCH_ARG(int64_t, dim);
};

class LogSoftmaxImpl : public detail::Stateless<LogSoftmaxImpl> {
 public:
  explicit LogSoftmaxImpl(int64_t dim);
  explicit LogSoftmaxImpl(const LogSoftmaxOptions& options);

  Tensor forward(const Tensor& input);
  void pretty_print(std::ostream& stream) const override;

  LogSoftmaxOptions options;
};
TORCH_MODULE(LogSoftmax);

namespace functional {

struct SoftmaxFuncOptions {
  SoftmaxFuncOptions(int64_t dim) : dim_(dim) {}
  TORCH_ARG(int64_t, dim);
  // The input is converted to this first.
  TORCH_ARG(std::optional<Dtype>, dtype);
};

struct LogSoftmaxFuncOptions {
  LogSoftmaxFuncOptions(int64_t dim) : dim_(dim) {}
  TORCH_ARG(int64_t, dim);
  // The input is converted to this first.
  TORCH_ARG(std::optional<Dtype>, dtype);
};

Tensor softmax(const Tensor& input, const SoftmaxFuncOptions& options);
Tensor log_softmax(const Tensor& input, const LogSoftmaxFuncOptions& options);

}  // namespace functional
}  // namespace torch::nn
