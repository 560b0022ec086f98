// The members of at::Tensor that start or read a graph.

#include <utility>

#include "autograd/engine.h"
#include "autograd/history.h"

namespace at {
namespace {

using torch::autograd::Edge;
using torch::autograd::detail::gradient_edge;
using torch::autograd::detail::History;
using torch::autograd::detail::origin_of;

auto& hooks_of(const char* op, const Tensor& tensor) {
  const Edge edge = gradient_edge(tensor);
  TORCH_CHECK(edge.is_valid(), op, ": the tensor does not require grad");
  return edge.function->watchers(edge.input_nr).hooks;
}

}  // namespace

const Tensor& Tensor::set_requires_grad(bool requires_grad) const {
  TORCH_CHECK(defined(), "set_requires_grad: the tensor is undefined");
  if (!is_leaf() || (!requires_grad && History::find(*this) == nullptr)) return *this;
  TORCH_CHECK(!requires_grad || is_floating_point(),
              "Only Tensors of floating point dtype can require gradients, got ", scalar_type());
  TORCH_CHECK(!requires_grad || !is_inference() || InferenceMode::is_enabled(),
              "Setting requires_grad=true on an inference tensor outside InferenceMode is not "
              "allowed.");
  History& history = History::of(*this);
  history.requires_grad = requires_grad;
  // Made now, because threads that later share this leaf must not race to make it.
  history.accumulator(*this).set_active(requires_grad);
  return *this;
}

const Tensor& Tensor::requires_grad_(bool requires_grad) const {
  TORCH_CHECK(requires_grad || is_leaf(),
              "requires_grad_: you can only change requires_grad flags of leaf variables. Use "
              "detach() for a tensor that does not require grad.");
  return set_requires_grad(requires_grad);
}

Tensor& Tensor::mutable_grad() const { return History::of(*this).accumulator(*this).grad(); }

const intrusive_ptr<torch::autograd::Node>& Tensor::grad_fn() const {
  return origin_of(*this).function;
}

int64_t Tensor::output_nr() const { return origin_of(*this).input_nr; }

void Tensor::retain_grad() const {
  TORCH_CHECK(requires_grad(), "retain_grad: the tensor does not require grad");
  const Edge& origin = origin_of(*this);
  if (!origin.is_valid()) return;
  History& history = History::of(*this);
  history.accumulator(*this).set_active(true);
  history.retains_grad = true;
  origin.function->watchers(origin.input_nr).retainer = history.grad_holder;
}

bool Tensor::retains_grad() const {
  const History* const history = History::find(*this);
  return history != nullptr && history->retains_grad;
}

void Tensor::backward(const Tensor& gradient, std::optional<bool> retain_graph, bool create_graph,
                      std::optional<TensorList> inputs) const {
  TORCH_CHECK(!inputs || !inputs->empty(), "backward: the list of inputs is empty");
  torch::autograd::backward({*this}, {gradient}, retain_graph, create_graph,
                            inputs.value_or(TensorList()).vec());
}

unsigned Tensor::add_hook(std::function<Tensor(const Tensor&)> hook) const {
  auto& hooks = hooks_of("register_hook", *this);
  // Each pass calls copies of the list, and a hook with state must see all of its calls.
  auto shared = std::make_shared<decltype(hook)>(std::move(hook));
  hooks.emplace_back([shared = std::move(shared)](const Tensor& grad) { return (*shared)(grad); });
  return static_cast<unsigned>(hooks.size() - 1);
}

void Tensor::remove_hook(unsigned position) const {
  auto& hooks = hooks_of("remove_hook", *this);
  TORCH_CHECK(position < hooks.size(), "remove_hook: no hook at position ", position);
  hooks[position] = nullptr;
}

}  // namespace at
