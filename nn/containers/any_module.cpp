#include "nn/containers/any_module.h"

#include <iterator>
#include <vector>

namespace torch::nn {

void AnyModule::hold(std::shared_ptr<Module> module, const detail::ErasedForward* forward) {
  TORCH_CHECK(module != nullptr, "AnyModule: the ", detail::type_name(*forward->module_type),
              " is a null pointer");
  module_ = std::move(module);
  forward_ = forward;
}

void AnyModule::check_not_empty(const char* function) const {
  TORCH_CHECK(!is_empty(), "AnyModule::", function, ": it holds no module");
}

std::shared_ptr<Module> AnyModule::ptr() const {
  check_not_empty("ptr");
  return module_;
}

const std::type_info& AnyModule::type_info() const {
  check_not_empty("type_info");
  return *forward_->module_type;
}

AnyModule AnyModule::clone(std::optional<Device> device) const {
  if (is_empty()) return {};
  AnyModule copy;
  copy.hold(module_->clone(device), forward_);
  const Module& original = *module_;
  const Module& cloned = *copy.module_;
  TORCH_CHECK(typeid(cloned) == typeid(original), "AnyModule::clone: the clone of a ",
              detail::type_name(typeid(original)), " is only a ", detail::type_name(typeid(cloned)),
              "; override clone() in the derived class");
  return copy;
}

AnyValue AnyModule::call(std::span<AnyValue> arguments) {
  check_not_empty("forward");
  const auto parameter_types = forward_->parameter_types;
  if (arguments.size() != parameter_types.size()) return call_with_defaults(arguments);
  for (size_t i = 0; i < arguments.size(); ++i) {
    TORCH_CHECK(arguments[i].type_info() == *parameter_types[i], module_->name(),
                "::forward: argument ", i, " must be a ", detail::type_name(*parameter_types[i]),
                ", got a ", detail::type_name(arguments[i].type_info()));
  }
  return forward_->call(*module_, arguments);
}

AnyValue AnyModule::call_with_defaults(std::span<AnyValue> arguments) {
  std::vector<AnyValue> completed(std::make_move_iterator(arguments.begin()),
                                  std::make_move_iterator(arguments.end()));
  for (auto& [position, value] : module_->default_forward_arguments()) {
    if (position == completed.size()) completed.push_back(std::move(value));
  }
  TORCH_CHECK(completed.size() == forward_->parameter_types.size(), module_->name(),
              "::forward takes ", forward_->parameter_types.size(), " arguments, got ",
              arguments.size(), ". Default arguments must be listed in FORWARD_HAS_DEFAULT_ARGS");
  return call(completed);
}

}  // namespace torch::nn
