// Operators with a derivative of the program's own. `backward` returns one gradient per argument
// of `forward`, undefined for those that are not tensors; a list of tensors counts once per tensor.
//
//   struct Twice : torch::autograd::Function<Twice> {
//     static Tensor forward(AutogradContext*, const Tensor& x) { return x * 2; }
//     static variable_list backward(AutogradContext*, variable_list g) { return {g[0] * 2}; }
//   };
//   Tensor y = Twice::apply(x);
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <unordered_map>
#include <utility>

#include "autograd/node.h"
#include "c10/ivalue_cast.h"

namespace torch::autograd {

namespace detail {
class CustomNode;
}  // namespace detail

// Carries state from `forward` to `backward`.
class AutogradContext {
 public:
  AutogradContext(const AutogradContext&) = delete;
  AutogradContext& operator=(const AutogradContext&) = delete;

  // For anything but tensors, which belong in save_for_backward.
  std::unordered_map<std::string, c10::IValue> saved_data;

  void save_for_backward(variable_list tensors) { to_save_ = std::move(tensors); }
  variable_list get_saved_variables() const;

  // Inputs that `forward` has written to. It must return them too.
  void mark_dirty(const variable_list& inputs) { dirty_ = inputs; }
  void mark_non_differentiable(const variable_list& outputs) { non_differentiable_ = outputs; }
  // Whether `backward` gets zeros, and not an undefined tensor, for an output that was not used.
  void set_materialize_grads(bool materialize) { materializes_grads_ = materialize; }

  // `index` counts only the tensor arguments.
  bool needs_input_grad(size_t index) const;

 private:
  friend class detail::CustomNode;

  explicit AutogradContext(Node& node) : node_(node) {}

  Node& node_;
  const at::detail::Backward* running_step_ = nullptr;
  variable_list to_save_;
  variable_list dirty_;
  variable_list non_differentiable_;
  bool materializes_grads_ = true;
};

namespace detail {

class CustomNode final : public Node {
 public:
  using BackwardFunction = variable_list (*)(AutogradContext*, variable_list);

  CustomNode(const std::type_info& function, BackwardFunction backward)
      : function_(function), backward_(backward) {}

  std::string name() const override;
  void apply(at::detail::Backward& step) override;

  AutogradContext* context() { return &context_; }

  template <typename Argument>
  void add_argument(const Argument& argument) {
    if constexpr (std::is_same_v<Argument, at::Tensor>) {
      add_input(argument);
    } else if constexpr (std::is_same_v<Argument, std::optional<at::Tensor>>) {
      argument && argument->defined() ? add_input(*argument) : is_tensor_.push_back(false);
    } else if constexpr (std::is_convertible_v<const Argument&, at::TensorList>) {
      for (const at::Tensor& tensor : at::TensorList(argument)) add_input(tensor);
    } else {
      is_tensor_.push_back(false);
    }
  }

  // Makes this node the history of what `forward` returned.
  variable_list finish(const variable_list& outputs);
  at::Tensor finish(const at::Tensor& output) { return finish(variable_list{output})[0]; }

 private:
  void add_input(const at::Tensor& input);
  at::Tensor connect(const at::Tensor& output, uint32_t result_nr);
  void save_tensors(const variable_list& outputs);

  const std::type_info& function_;
  BackwardFunction backward_;
  AutogradContext context_{*this};
  c10::SmallVector<bool, 8> is_tensor_;
  // Only while `forward` runs.
  variable_list inputs_;
};

}  // namespace detail

template <typename T>
struct Function {
  template <typename... Args>
  static auto apply(Args&&... args) {
    const auto node = c10::make_intrusive<detail::CustomNode>(
        typeid(T), [](AutogradContext* context, variable_list grads) -> variable_list {
          return T::backward(context, std::move(grads));
        });
    (node->add_argument(args), ...);
    const auto outputs = [&] {
      const c10::NoGradGuard no_grad;
      return T::forward(node->context(), std::forward<Args>(args)...);
    }();
    return node->finish(outputs);
  }
};

}  // namespace torch::autograd
