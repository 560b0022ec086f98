#include "nn/modules/activation.h"

#include <ostream>
#include <utility>

namespace torch::nn {
namespace functional {

Tensor elu(const Tensor& input, const ELUFuncOptions& options) {
  return options.inplace() ? at::elu_(input, options.alpha()) : at::elu(input, options.alpha());
}

Tensor selu(const Tensor& input, const SELUFuncOptions& options) {
  return options.inplace() ? at::selu_(input) : at::selu(input);
}

Tensor celu(const Tensor& input, const CELUFuncOptions& options) {
  return options.inplace() ? at::celu_(input, options.alpha()) : at::celu(input, options.alpha());
}

Tensor relu(const Tensor& input, const ReLUFuncOptions& options) {
  return options.inplace() ? at::relu_(input) : at::relu(input);
}

Tensor leaky_relu(const Tensor& input, const LeakyReLUFuncOptions& options) {
  const double slope = options.negative_slope();
  return options.inplace() ? at::leaky_relu_(input, slope) : at::leaky_relu(input, slope);
}

Tensor gelu(const Tensor& input, const GELUFuncOptions& options) {
  return at::gelu(input, options.approximate());
}

}  // namespace functional

ELUImpl::ELUImpl(const ELUOptions& options) : options(options) {}

Tensor ELUImpl::forward(const Tensor& input) { return functional::elu(input, options); }

void ELUImpl::pretty_print(std::ostream& stream) const {
  stream << "torch::nn::ELU(alpha=" << options.alpha()
         << (options.inplace() ? ", inplace=true)" : ")");
}

SELUImpl::SELUImpl(const SELUOptions& options) : options(options) {}

Tensor SELUImpl::forward(const Tensor& input) { return functional::selu(input, options); }

void SELUImpl::pretty_print(std::ostream& stream) const {
  stream << "torch::nn::SELU(" << (options.inplace() ? "inplace=true)" : ")");
}

CELUImpl::CELUImpl(const CELUOptions& options) : options(options) {}

Tensor CELUImpl::forward(const Tensor& input) { return functional::celu(input, options); }

void CELUImpl::pretty_print(std::ostream& stream) const {
  stream << "torch::nn::CELU(alpha=" << options.alpha()
         << (options.inplace() ? ", inplace=true)" : ")");
}

ReLUImpl::ReLUImpl(const ReLUOptions& options) : options(options) {}

Tensor ReLUImpl::forward(const Tensor& input) { return functional::relu(input, options); }

void ReLUImpl::pretty_print(std::ostream& stream) const {
  stream << "torch::nn::ReLU(" << (options.inplace() ? "inplace=true)" : ")");
}

LeakyReLUImpl::LeakyReLUImpl(const LeakyReLUOptions& options) : options(options) {}

Tensor LeakyReLUImpl::forward(const Tensor& input) {
  return functional::leaky_relu(input, options);
}

void LeakyReLUImpl::pretty_print(std::ostream& stream) const {
  stream << "torch::nn::LeakyReLU(negative_slope=" << options.negative_slope()
         << (options.inplace() ? ", inplace=true)" : ")");
}

GELUImpl::GELUImpl(GELUOptions options) : options(std::move(options)) {}

Tensor GELUImpl::forward(const Tensor& input) { return functional::gelu(input, options); }

void GELUImpl::pretty_print(std::ostream& stream) const { stream << "torch::nn::GELU()"; }

Tensor TanhImpl::forward(const Tensor& input) { return at::tanh(input); }

void TanhImpl::pretty_print(std::ostream& stream) const { stream << "torch::nn::Tanh()"; }

Tensor SigmoidImpl::forward(const Tensor& input) { return at::sigmoid(input); }

void SigmoidImpl::pretty_print(std::ostream& stream) const { stream << "torch::nn::Sigmoid()"; }

}  // namespace torch::nn
