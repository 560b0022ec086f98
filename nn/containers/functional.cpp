#include "nn/containers/functional.h"

#include <ostream>

namespace torch::nn {

FunctionalImpl::FunctionalImpl(Function function) : function_(std::move(function)) {}

Tensor FunctionalImpl::forward(Tensor input) { return function_(std::move(input)); }

Tensor FunctionalImpl::operator()(Tensor input) { return forward(std::move(input)); }

void FunctionalImpl::pretty_print(std::ostream& stream) const {
  stream << "torch::nn::Functional()";
}

bool FunctionalImpl::is_serializable() const { return false; }

}  // namespace torch::nn
