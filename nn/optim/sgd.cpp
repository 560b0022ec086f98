#include "nn/optim/sgd.h"

#include <memory>
#include <utility>

#include "aten/ops/optimizer/fused_steps.h"
#include "nn/optim/update.h"

namespace torch::optim {
namespace {

// SGDOptions has no default rate. libtorch takes a group with this one to have left it unset.
constexpr double kUnsetLearningRate = 1e-3;

std::unique_ptr<SGDOptions> checked(const SGDOptions& options) {
  detail::check_not_negative("SGD", "lr", options.lr());
  detail::check_not_negative("SGD", "momentum", options.momentum());
  detail::check_not_negative("SGD", "weight_decay", options.weight_decay());
  TORCH_CHECK(!options.nesterov() || (options.momentum() > 0 && options.dampening() == 0),
              "SGD: nesterov needs momentum and no dampening, got momentum=", options.momentum(),
              " and dampening=", options.dampening());
  return std::make_unique<SGDOptions>(options);
}

}  // namespace

double SGDOptions::get_lr() const { return lr_; }

void SGDOptions::set_lr(double lr) { lr_ = lr; }

void SGDOptions::inherit_from(const OptimizerOptions& optimizer_options) {
  const auto& from = detail::options_as<SGDOptions>("SGD", optimizer_options);
  const SGDOptions unset(kUnsetLearningRate);
  detail::inherit(lr_, unset.lr_, from.lr_);
  detail::inherit(momentum_, unset.momentum_, from.momentum_);
  detail::inherit(dampening_, unset.dampening_, from.dampening_);
  detail::inherit(weight_decay_, unset.weight_decay_, from.weight_decay_);
  detail::inherit(nesterov_, unset.nesterov_, from.nesterov_);
}

bool operator==(const SGDOptions& a, const SGDOptions& b) {
  return a.lr() == b.lr() && a.momentum() == b.momentum() && a.dampening() == b.dampening() &&
         a.weight_decay() == b.weight_decay() && a.nesterov() == b.nesterov();
}

bool operator==(const SGDParamState& a, const SGDParamState& b) {
  return detail::are_equal(a.momentum_buffer(), b.momentum_buffer());
}

SGD::SGD(const std::vector<OptimizerParamGroup>& param_groups, const SGDOptions& defaults)
    : Optimizer(param_groups, checked(defaults)) {}

SGD::SGD(std::vector<Tensor> params, const SGDOptions& defaults)
    : Optimizer(std::move(params), checked(defaults)) {}

Tensor SGD::step(LossClosure closure) {
  const auto update = [&](const Tensor& parameter, const SGDOptions& options) {
    Tensor buffer;
    double dampening = options.dampening();
    if (options.momentum() != 0) {
      Tensor& stored = detail::state_of<SGDParamState>(*this, parameter).momentum_buffer();
      if (!stored.defined()) {
        stored = at::zeros_like(parameter);
        dampening = 0;
      }
      buffer = stored;
    }
    at::ops::sgd_step(parameter, parameter.grad(), buffer,
                      {.lr = options.lr(),
                       .momentum = options.momentum(),
                       .dampening = dampening,
                       .weight_decay = options.weight_decay(),
                       .nesterov = options.nesterov()});
  };
  return detail::run_step<SGDOptions>("SGD", *this, closure, update);
}

}  // namespace torch::optim
