// What the built-in optimizers have in common, so that each is little more than its formula.
#pragma once

#include <memory>

#include "c10/error.h"
#include "c10/grad_mode.h"
#include "nn/optim/optimizer.h"

namespace torch::optim::detail {

template <typename Options>
const Options& options_as(const char* optimizer_name, const OptimizerOptions& options) {
  const auto* const derived = dynamic_cast<const Options*>(&options);
  TORCH_CHECK(derived != nullptr, optimizer_name,
              "Options and the options of another optimizer are mixed in its parameter groups");
  return *derived;
}

// The body of `step`. Calls `update(parameter, options)` for each parameter that has a gradient.
template <typename Options, typename Update>
Tensor run_step(const char* optimizer_name, Optimizer& optimizer,
                const Optimizer::LossClosure& closure, const Update& update) {
  Tensor loss;
  if (closure) {
    const AutoGradMode with_grad(true);
    loss = closure();
  }
  const NoGradGuard no_grad;
  for (const OptimizerParamGroup& group : optimizer.param_groups()) {
    const Options& options = options_as<Options>(optimizer_name, group.options());
    for (const Tensor& parameter : group.params()) {
      if (parameter.grad().defined()) update(parameter, options);
    }
  }
  return loss;
}

// The state is default-constructed on first use.
template <typename State>
State& state_of(Optimizer& optimizer, const Tensor& parameter) {
  std::unique_ptr<OptimizerParamState>& state = optimizer.state()[parameter.unsafeGetTensorImpl()];
  if (!state) state = std::make_unique<State>();
  return dynamic_cast<State&>(*state);
}

// A field that a group left at the value `unset` takes the optimizer's.
template <typename T>
void inherit(T& field, const T& unset, const T& optimizer_value) {
  if (field == unset) field = optimizer_value;
}

inline void check_not_negative(const char* optimizer_name, const char* option, double value) {
  TORCH_CHECK(value >= 0, optimizer_name, ": ", option, " must not be negative, got ", value);
}

inline bool are_equal(const Tensor& a, const Tensor& b) {
  return a.defined() == b.defined() && (!a.defined() || a.equal(b));
}

}  // namespace torch::optim::detail
