// Losses, as modules and as functions. `reduction` gives the mean, the sum or each row's loss.
#pragma once

#include <cstdint>
#include <variant>

#include "nn/cloneable.h"
#include "nn/option_tags.h"
#include "nn/torch_arg.h"

namespace torch::nn {
namespace detail {

using LossReduction = std::variant<enumtype::kNone, enumtype::kMean, enumtype::kSum>;

}  // namespace detail

struct MSELossOptions {
  using reduction_t = detail::LossReduction;
  MSELossOptions() = default;
  MSELossOptions(enumtype::kNone reduction) : reduction_(reduction) {}
  MSELossOptions(enumtype::kMean reduction) : reduction_(reduction) {}
  MSELossOptions(enumtype::kSum reduction) : reduction_(reduction) {}
  TORCH_ARG(reduction_t, reduction) = kMean;
};

// (input - target)^2. Operands of different sizes broadcast, with a warning.
class MSELossImpl : public detail::Stateless<MSELossImpl> {
 public:
  explicit MSELossImpl(MSELossOptions options = {});

  Tensor forward(const Tensor& input, const Tensor& target);
  void pretty_print(std::ostream& stream) const override;

  MSELossOptions options;
};
TORCH_MODULE(MSELoss);

struct NLLLossOptions {
  using reduction_t = detail::LossReduction;
  // One factor for each class. The mean divides by the sum of the targets' factors.
  TORCH_ARG(Tensor, weight);
  TORCH_ARG(int64_t, ignore_index) = -100;
  TORCH_ARG(reduction_t, reduction) = kMean;
};

// -input[row, target[row]], for log-probabilities [rows, classes, ...] and classes [rows, ...].
class NLLLossImpl : public Cloneable<NLLLossImpl> {
 public:
  explicit NLLLossImpl(NLLLossOptions options = {});

  Tensor forward(const Tensor& input, const Tensor& target);
  void reset() override;
  void pretty_print(std::ostream& stream) const override;

  NLLLossOptions options;
  Tensor weight;
};
TORCH_MODULE(NLLLoss);

struct CrossEntropyLossOptions {
  using reduction_t = detail::LossReduction;
  TORCH_ARG(Tensor, weight);
  TORCH_ARG(int64_t, ignore_index) = -100;
  TORCH_ARG(reduction_t, reduction) = kMean;
  // The share of each target that is spread evenly over all classes.
  TORCH_ARG(double, label_smoothing) = 0.0;
};

// NLLLoss of the input's log-softmax. The target holds classes, or probabilities like the input.
class CrossEntropyLossImpl : public Cloneable<CrossEntropyLossImpl> {
 public:
  explicit CrossEntropyLossImpl(CrossEntropyLossOptions options = {});

  Tensor forward(const Tensor& input, const Tensor& target);
  void reset() override;
  void pretty_print(std::ostream& stream) const override;

  CrossEntropyLossOptions options;
  Tensor weight;
};
TORCH_MODULE(CrossEntropyLoss);

namespace functional {

using MSELossFuncOptions = MSELossOptions;
using NLLLossFuncOptions = NLLLossOptions;
using CrossEntropyFuncOptions = CrossEntropyLossOptions;

Tensor mse_loss(const Tensor& input, const Tensor& target, const MSELossFuncOptions& options = {});
Tensor nll_loss(const Tensor& input, const Tensor& target, const NLLLossFuncOptions& options = {});
Tensor cross_entropy(const Tensor& input, const Tensor& target,
                     const CrossEntropyFuncOptions& options = {});

// With num_classes -1, the largest class in `tensor` is the last.
Tensor one_hot(const Tensor& tensor, int64_t num_classes = -1);

}  // namespace functional
}  // namespace torch::nn
