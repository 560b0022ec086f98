#include "autograd/custom_function.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "aten/ops/support/forms.h"
#include "autograd/history.h"
#include "c10/demangle.h"

namespace torch::autograd {
namespace {

bool contains(const variable_list& tensors, const at::Tensor& wanted) {
  return std::ranges::any_of(tensors, [&](const at::Tensor& item) { return item.is_same(wanted); });
}

}  // namespace

variable_list AutogradContext::get_saved_variables() const {
  variable_list saved(node_.saved_count());
  for (size_t i = 0; i < saved.size(); ++i) saved[i] = node_.unpack_saved(i);
  return saved;
}

bool AutogradContext::needs_input_grad(size_t index) const {
  TORCH_CHECK_INDEX(index < node_.num_outputs(), "needs_input_grad: ", node_.name(), " has ",
                    node_.num_outputs(), " tensor arguments, and no number ", index);
  return running_step_ != nullptr ? running_step_->needs(index) : node_.next_edge(index).is_valid();
}

namespace detail {

std::string CustomNode::name() const {
  return c10::str("torch::autograd::CppNode<", c10::demangle(function_.name()), ">");
}

void CustomNode::add_input(const at::Tensor& input) {
  is_tensor_.push_back(true);
  inputs_.push_back(input);
  add_edge(c10::detail::records_history() ? gradient_edge(input) : Edge());
}

variable_list CustomNode::finish(const variable_list& outputs) {
  // These lists could hold the outputs, and through them this node.
  const absl::Cleanup forget_tensors = [this] {
    inputs_.clear();
    context_.to_save_.clear();
    context_.dirty_.clear();
    context_.non_differentiable_.clear();
  };
  for (const at::Tensor& dirty : context_.dirty_) {
    TORCH_CHECK(dirty.defined() && contains(outputs, dirty), name(),
                ": a tensor was marked dirty, but is not among the outputs");
    dirty.unsafeGetTensorImpl()->bump_version();
  }
  variable_list connected;
  for (const at::Tensor& output : outputs) connected.push_back(connect(output, add_result(output)));
  if (std::ranges::any_of(next_edges(), &Edge::is_valid)) save_tensors(outputs);
  return connected;
}

at::Tensor CustomNode::connect(const at::Tensor& output, uint32_t result_nr) {
  const bool is_dirty = contains(context_.dirty_, output);
  if (!output.is_floating_point() || contains(context_.non_differentiable_, output) ||
      std::ranges::none_of(next_edges(), &Edge::is_valid)) {
    return output.requires_grad() && !is_dirty ? output.detach() : output;
  }
  const Edge origin{c10::intrusive_ptr<Node>::reclaim_copy(this), result_nr};
  if (is_dirty) {
    at::ops::check_writable("mark_dirty", output, /*needs_grad=*/true);
    const at::Tensor written = output.detach();
    set_history(written, origin);
    History::of(written).rebase(output, written);
    return output;
  }
  // A tensor that exists outside the function keeps its own history.
  const bool is_foreign =
      contains(inputs_, output) || (output.requires_grad() && !output.is_view());
  at::Tensor result = is_foreign ? output.alias() : output;
  result.unsafeGetTensorImpl()->restrict_view(c10::detail::ViewKind::kFromCustomFunction);
  set_history(result, origin);
  return result;
}

void CustomNode::save_tensors(const variable_list& outputs) {
  for (const at::Tensor& tensor : context_.to_save_) {
    const auto found = std::ranges::find_if(
        outputs, [&](const at::Tensor& output) { return output.is_same(tensor); });
    const bool is_result = found != outputs.end() &&
                           (tensor.grad_fn().get() == this || contains(context_.dirty_, tensor));
    add_saved(is_result ? SavedTensor::of_result(tensor, found - outputs.begin())
                        : SavedTensor::of_input(tensor));
  }
}

void CustomNode::apply(at::detail::Backward& step) {
  variable_list grads(num_inputs());
  for (size_t i = 0; i < grads.size(); ++i) {
    const bool exists = result_shape(i).dtype != c10::ScalarType::Undefined;
    grads[i] = exists && context_.materializes_grads_ ? step.grad_or_zeros(i) : step.grad(i);
  }
  context_.running_step_ = &step;
  const absl::Cleanup end_step = [this] { context_.running_step_ = nullptr; };
  variable_list results = backward_(&context_, std::move(grads));

  while (results.size() > is_tensor_.size() && !results.back().defined()) results.pop_back();
  TORCH_CHECK(results.size() == is_tensor_.size(), name(),
              " returned an incorrect number of gradients (expected ", is_tensor_.size(), ", got ",
              results.size(), ")");
  size_t input = 0;
  for (size_t i = 0; i < results.size(); ++i) {
    TORCH_CHECK(is_tensor_[i] || !results[i].defined(), name(), " returned a gradient at position ",
                i + 1, ", but that argument of forward was not a tensor");
    if (is_tensor_[i]) step.set(input++, std::move(results[i]));
  }
}

}  // namespace detail
}  // namespace torch::autograd
