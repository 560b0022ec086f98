// How an operator states its derivative, right after it has computed its result. Nothing happens
// unless an input requires grad. Formulas use differentiable operators, so higher derivatives work.
//
//   record("MulBackward0", result,
//          wrt(self, save(other), [](const Tensor& grad, const Tensor& y) { return grad * y; }),
//          wrt(other, save(self), [](const Tensor& grad, const Tensor& x) { return grad * x; }));
//
// A formula outlives the call. It must capture by value, and never a Tensor (use save), an ArrayRef
// (use DimVector) or a string_view.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>

#include "aten/autograd_interface.h"
#include "aten/ops/support/allocate.h"

namespace at::ops {

using at::detail::Backward;
using at::detail::ToSave;

inline bool any_requires_grad(const Tensor& tensor) { return tensor.requires_grad(); }
inline bool any_requires_grad(const std::optional<Tensor>& tensor) {
  return tensor && tensor->requires_grad();
}
inline bool any_requires_grad(TensorList tensors) {
  return std::ranges::any_of(tensors, &Tensor::requires_grad);
}

// Whether an operator with these inputs has to record history.
template <typename... Inputs>
bool needs_grad(const Inputs&... inputs) {
  return (any_requires_grad(inputs) || ...) && c10::detail::records_history();
}

// In save(), these stand for the operator's own results.
constexpr ToSave result_at(int index) { return {nullptr, index}; }
inline constexpr ToSave kResult = result_at(0);

inline ToSave to_save(ToSave result) { return result; }
inline ToSave to_save(OptionalTensor tensor) { return {&*tensor}; }

// The tensors that a formula reads. It gets them as arguments, in this order.
template <typename... Tensors>
std::array<ToSave, sizeof...(Tensors)> save(const Tensors&... tensors) {
  return {to_save(tensors)...};
}

// The derivative with respect to one input: formula(grad, saved...) gives its gradient.
template <size_t N, typename Formula>
struct Partial {
  const Tensor& input;
  std::array<ToSave, N> saved;
  Formula formula;
};

template <size_t N, typename Formula>
Partial<N, Formula> wrt(OptionalTensor input, std::array<ToSave, N> saved, Formula formula) {
  return {*input, saved, std::move(formula)};
}

template <typename Formula>
Partial<0, Formula> wrt(OptionalTensor input, Formula formula) {
  return {*input, {}, std::move(formula)};
}

// The formula of an input whose gradient is that of the result.
inline constexpr auto kPassGrad = [](const Tensor& grad) { return grad; };

// The tensors that a joint derivative connects: a braced list, or a TensorList.
class TensorRefs {
 public:
  TensorRefs(std::initializer_list<OptionalTensor> tensors) {
    for (const OptionalTensor tensor : tensors) pointers_.push_back(&*tensor);
  }
  TensorRefs(TensorList tensors) {
    for (const Tensor& tensor : tensors) pointers_.push_back(&tensor);
  }
  TensorRefs(const std::vector<Tensor>& tensors) : TensorRefs(TensorList(tensors)) {}

  operator ArrayRef<const Tensor*>() const { return pointers_; }

 private:
  SmallVector<const Tensor*, 6> pointers_;
};

namespace recording {

// Whether any input requires grad while history is being recorded.
bool is_needed(ArrayRef<const Tensor*> inputs);
void submit(const at::detail::Recording& recording,
            std::unique_ptr<at::detail::Derivative> derivative);

template <typename Apply>
std::unique_ptr<at::detail::Derivative> make_derivative(Apply apply) {
  struct Closure final : at::detail::Derivative {
    explicit Closure(Apply&& callable) : call(std::move(callable)) {}
    void apply(Backward& step) const override { call(step); }
    Apply call;
  };
  return std::make_unique<Closure>(std::move(apply));
}

// Calls formula(first, N saved tensors from `offset` on).
template <size_t N, typename Formula, typename First>
auto call_with_saved(const Formula& formula, First& first, const Backward& step, size_t offset) {
  return [&]<size_t... I>(std::index_sequence<I...>) {
    return formula(first, step.saved(offset + I)...);
  }(std::make_index_sequence<N>());
}

template <size_t... N, typename... Formulas>
C10_NOINLINE void submit_partials(const char* name, const Tensor& result,
                                  const Partial<N, Formulas>&... partials) {
  std::array<ToSave, (N + ...)> saved{};
  size_t count = 0;
  const auto keep = [&](const Tensor& input, ArrayRef<ToSave> wanted) {
    for (const ToSave& item : wanted) saved[count++] = input.requires_grad() ? item : ToSave();
  };
  (keep(partials.input, partials.saved), ...);

  auto apply = [... formulas = partials.formula](Backward& step) {
    size_t input = 0;
    size_t offset = 0;
    ((step.needs(input) ? step.set(input, call_with_saved<N>(formulas, step.grad(), step, offset))
                        : void(),
      ++input, offset += N),
     ...);
  };
  submit({name, {&result}, {&partials.input...}, saved}, make_derivative(std::move(apply)));
}

}  // namespace recording

// Records one formula per input. Only those of inputs that require grad save anything.
template <typename... Partials>
void record(const char* name, const Tensor& result, const Partials&... partials) {
  if (needs_grad(partials.input...)) recording::submit_partials(name, result, partials...);
}

// Records one formula for all inputs: for a fused backward kernel, several results, or a list of
// inputs. It is called as formula(Backward& step, saved...), and sets the gradients that `step`
// needs.
template <size_t N, typename Formula>
void record_joint(const char* name, const TensorRefs& results, const TensorRefs& inputs,
                  const std::array<ToSave, N>& saved, Formula formula) {
  if (!recording::is_needed(inputs)) return;
  recording::submit({name, results, inputs, saved},
                    recording::make_derivative([formula = std::move(formula)](Backward& step) {
                      recording::call_with_saved<N>(formula, step, step, 0);
                    }));
}

// For a list of saved tensors whose length varies. The formula reads them with step.saved(i).
template <typename Formula>
void record_joint(const char* name, const TensorRefs& results, const TensorRefs& inputs,
                  ArrayRef<ToSave> saved, Formula formula) {
  if (!recording::is_needed(inputs)) return;
  recording::submit({name, results, inputs, saved}, recording::make_derivative(std::move(formula)));
}

// For an operator without a derivative: a backward pass that reaches it throws.
void record_missing_derivative(const char* op, const TensorRefs& results, const TensorRefs& inputs);

}  // namespace at::ops
