#include "nn/optim/adam.h"

#include <memory>
#include <type_traits>
#include <utility>

#include "aten/ops/optimizer/fused_steps.h"
#include "nn/optim/update.h"

namespace torch::optim {
namespace {

template <typename Options>
constexpr bool kDecouplesDecay = std::is_same_v<Options, AdamWOptions>;

template <typename Options>
constexpr const char* kName = kDecouplesDecay<Options> ? "AdamW" : "Adam";

template <typename Options>
std::unique_ptr<Options> checked(const Options& options) {
  detail::check_not_negative(kName<Options>, "lr", options.lr());
  detail::check_not_negative(kName<Options>, "eps", options.eps());
  detail::check_not_negative(kName<Options>, "weight_decay", options.weight_decay());
  const auto [beta1, beta2] = options.betas();
  TORCH_CHECK(beta1 >= 0 && beta1 < 1 && beta2 >= 0 && beta2 < 1, kName<Options>,
              ": betas must be in [0, 1), got ", beta1, " and ", beta2);
  return std::make_unique<Options>(options);
}

template <typename Options>
auto fields(const Options& options) {
  return std::tie(options.lr(), options.betas(), options.eps(), options.weight_decay(),
                  options.amsgrad());
}

template <typename Options>
void inherit_options(Options& options, const OptimizerOptions& optimizer_options) {
  const auto& from = detail::options_as<Options>(kName<Options>, optimizer_options);
  const Options unset;
  detail::inherit(options.lr(), unset.lr(), from.lr());
  detail::inherit(options.betas(), unset.betas(), from.betas());
  detail::inherit(options.eps(), unset.eps(), from.eps());
  detail::inherit(options.weight_decay(), unset.weight_decay(), from.weight_decay());
  detail::inherit(options.amsgrad(), unset.amsgrad(), from.amsgrad());
}

template <typename State>
bool are_equal_states(const State& a, const State& b) {
  return a.step() == b.step() && detail::are_equal(a.exp_avg(), b.exp_avg()) &&
         detail::are_equal(a.exp_avg_sq(), b.exp_avg_sq()) &&
         detail::are_equal(a.max_exp_avg_sq(), b.max_exp_avg_sq());
}

template <typename Options, typename State>
Tensor adam_step(Optimizer& optimizer, const Optimizer::LossClosure& closure) {
  const auto update = [&](const Tensor& parameter, const Options& options) {
    const auto ready = [&](Tensor& moment) -> const Tensor& {
      if (!moment.defined()) moment = at::zeros_like(parameter);
      return moment;
    };
    auto& state = detail::state_of<State>(optimizer, parameter);
    const auto [beta1, beta2] = options.betas();
    at::ops::adam_step(parameter, parameter.grad(), ready(state.exp_avg()),
                       ready(state.exp_avg_sq()),
                       options.amsgrad() ? ready(state.max_exp_avg_sq()) : Tensor(),
                       {.step = state.step() + 1,
                        .lr = options.lr(),
                        .beta1 = beta1,
                        .beta2 = beta2,
                        .eps = options.eps(),
                        .weight_decay = options.weight_decay(),
                        .decouples_decay = kDecouplesDecay<Options>});
    ++state.step();
  };
  return detail::run_step<Options>(kName<Options>, optimizer, closure, update);
}

}  // namespace

double AdamOptions::get_lr() const { return lr_; }

void AdamOptions::set_lr(double lr) { lr_ = lr; }

void AdamOptions::inherit_from(const OptimizerOptions& optimizer_options) {
  inherit_options(*this, optimizer_options);
}

bool operator==(const AdamOptions& a, const AdamOptions& b) { return fields(a) == fields(b); }

bool operator==(const AdamParamState& a, const AdamParamState& b) { return are_equal_states(a, b); }

Adam::Adam(const std::vector<OptimizerParamGroup>& param_groups, const AdamOptions& defaults)
    : Optimizer(param_groups, checked(defaults)) {}

Adam::Adam(std::vector<Tensor> params, const AdamOptions& defaults)
    : Optimizer(std::move(params), checked(defaults)) {}

Tensor Adam::step(LossClosure closure) {
  return adam_step<AdamOptions, AdamParamState>(*this, closure);
}

double AdamWOptions::get_lr() const { return lr_; }

void AdamWOptions::set_lr(double lr) { lr_ = lr; }

void AdamWOptions::inherit_from(const OptimizerOptions& optimizer_options) {
  inherit_options(*this, optimizer_options);
}

bool operator==(const AdamWOptions& a, const AdamWOptions& b) { return fields(a) == fields(b); }

bool operator==(const AdamWParamState& a, const AdamWParamState& b) {
  return are_equal_states(a, b);
}

AdamW::AdamW(const std::vector<OptimizerParamGroup>& param_groups, const AdamWOptions& defaults)
    : Optimizer(param_groups, checked(defaults)) {}

AdamW::AdamW(std::vector<Tensor> params, const AdamWOptions& defaults)
    : Optimizer(std::move(params), checked(defaults)) {}

Tensor AdamW::step(LossClosure closure) {
  return adam_step<AdamWOptions, AdamWParamState>(*this, closure);
}

}  // namespace torch::optim
