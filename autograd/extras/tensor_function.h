// A function from tensors to tensors, made from a callable that returns one tensor or a list.
#pragma once

#include <functional>
#include <type_traits>
#include <utility>

#include "autograd/node.h"

namespace torch::autograd::detail {

class TensorFunction : public std::function<variable_list(const variable_list&)> {
 public:
  template <typename Callable>
    requires(!std::is_same_v<Callable, TensorFunction>)
  TensorFunction(Callable callable)
      : function([callable = std::move(callable)](const variable_list& inputs) mutable {
          return variable_list{callable(inputs)};
        }) {}
};

}  // namespace torch::autograd::detail
