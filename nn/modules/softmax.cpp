#include "nn/modules/softmax.h"

#include <ostream>

namespace torch::nn {

Tensor functional::softmax(const Tensor& input, const SoftmaxFuncOptions& options) {
  return at::softmax(input, options.dim(), options.dtype());
}

SoftmaxImpl::SoftmaxImpl(int64_t dim) : options(dim) {}

SoftmaxImpl::SoftmaxImpl(const SoftmaxOptions& options) : options(options) {}

Tensor SoftmaxImpl::forward(const Tensor& input) {
  return functional::softmax(input, options.dim());
}

void SoftmaxImpl::pretty_print(std::ostream& stream) const {
  stream << "torch::nn::Softmax(dim=" << options.dim() << ')';
}

Tensor functional::log_softmax(const Tensor& input, const LogSoftmaxFuncOptions& options) {
  return at::log_softmax(input, options.dim(), options.dtype());
}

LogSoftmaxImpl::LogSoftmaxImpl(int64_t dim) : options(dim) {}

LogSoftmaxImpl::LogSoftmaxImpl(const LogSoftmaxOptions& options) : options(options) {}

Tensor LogSoftmaxImpl::forward(const Tensor& input) {
  return functional::log_softmax(input, options.dim());
}

void LogSoftmaxImpl::pretty_print(std::ostream& stream) const {
  stream << "torch::nn::LogSoftmax(dim=" << options.dim() << ')';
}

}  // namespace torch::nn
