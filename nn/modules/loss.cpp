#include "nn/modules/loss.h"

#include <ostream>
#include <utility>

#include "c10/warning.h"

namespace torch::nn {
namespace {

int64_t to_operator_reduction(const detail::LossReduction& reduction) {
  if (std::holds_alternative<enumtype::kNone>(reduction)) return at::Reduction::None;
  return std::holds_alternative<enumtype::kMean>(reduction) ? at::Reduction::Mean
                                                            : at::Reduction::Sum;
}

}  // namespace

namespace functional {

Tensor mse_loss(const Tensor& input, const Tensor& target, const MSELossFuncOptions& options) {
  if (input.sizes() != target.sizes()) {
    TORCH_WARN("mse_loss: the input's sizes ", input.sizes(), " differ from the target's ",
               target.sizes(), ". They broadcast, which is rarely what was meant");
  }
  return at::mse_loss(input, target, to_operator_reduction(options.reduction()));
}

Tensor nll_loss(const Tensor& input, const Tensor& target, const NLLLossFuncOptions& options) {
  TORCH_CHECK(input.dim() >= 2, "nll_loss: the input must have at least 2 dimensions, got sizes ",
              input.sizes());
  return at::nll_loss_nd(input, target, options.weight(),
                         to_operator_reduction(options.reduction()), options.ignore_index());
}

Tensor cross_entropy(const Tensor& input, const Tensor& target,
                     const CrossEntropyFuncOptions& options) {
  return at::cross_entropy_loss(input, target, options.weight(),
                                to_operator_reduction(options.reduction()), options.ignore_index(),
                                options.label_smoothing());
}

Tensor one_hot(const Tensor& tensor, int64_t num_classes) {
  return at::one_hot(tensor, num_classes);
}

}  // namespace functional

MSELossImpl::MSELossImpl(MSELossOptions options) : options(options) {}

Tensor MSELossImpl::forward(const Tensor& input, const Tensor& target) {
  return functional::mse_loss(input, target, options);
}

void MSELossImpl::pretty_print(std::ostream& stream) const { stream << "torch::nn::MSELoss()"; }

NLLLossImpl::NLLLossImpl(NLLLossOptions options) : options(std::move(options)) {
  NLLLossImpl::reset();
}

void NLLLossImpl::reset() { weight = register_buffer("weight", options.weight()); }

Tensor NLLLossImpl::forward(const Tensor& input, const Tensor& target) {
  return functional::nll_loss(input, target, NLLLossOptions(options).weight(weight));
}

void NLLLossImpl::pretty_print(std::ostream& stream) const { stream << "torch::nn::NLLLoss()"; }

CrossEntropyLossImpl::CrossEntropyLossImpl(CrossEntropyLossOptions options)
    : options(std::move(options)) {
  CrossEntropyLossImpl::reset();
}

void CrossEntropyLossImpl::reset() { weight = register_buffer("weight", options.weight()); }

Tensor CrossEntropyLossImpl::forward(const Tensor& input, const Tensor& target) {
  return functional::cross_entropy(input, target, CrossEntropyLossOptions(options).weight(weight));
}

void CrossEntropyLossImpl::pretty_print(std::ostream& stream) const {
  stream << "torch::nn::CrossEntropyLoss()";
}

}  // namespace torch::nn
