#include "nn/modules/dropout.h"

#include <ostream>

#include "nn/modules/printing.h"

namespace torch::nn {

Tensor functional::dropout(const Tensor& input, const DropoutFuncOptions& options) {
  return options.inplace() ? at::dropout_(input, options.p(), options.training())
                           : at::dropout(input, options.p(), options.training());
}

DropoutImpl::DropoutImpl(double p) : DropoutImpl(DropoutOptions(p)) {}

DropoutImpl::DropoutImpl(const DropoutOptions& options) : options(options) { DropoutImpl::reset(); }

void DropoutImpl::reset() {
  TORCH_CHECK(options.p() >= 0 && options.p() <= 1, "Dropout: p must be in [0, 1], got ",
              options.p());
}

Tensor DropoutImpl::forward(const Tensor& input) {
  return functional::dropout(input, functional::DropoutFuncOptions()
                                        .p(options.p())
                                        .training(is_training())
                                        .inplace(options.inplace()));
}

void DropoutImpl::pretty_print(std::ostream& stream) const {
  stream << "torch::nn::Dropout(p=" << options.p()
         << ", inplace=" << detail::true_or_false(options.inplace()) << ')';
}

}  // namespace torch::nn
