// A tensor's place in the graph: how operators give it one, and how writes through views change it.
#pragma once

#include <memory>

#include "aten/autograd_interface.h"
#include "autograd/accumulate_grad.h"
#include "autograd/node.h"

namespace torch::autograd::detail {

class History final : public at::detail::AutogradInterface {
 public:
  // The tensor's own, made if it has none.
  static History& of(const at::Tensor& tensor);
  static History* find(const at::Tensor& tensor) {
    return static_cast<History*>(at::detail::autograd_of(tensor));
  }

  ~History() override;

  void record(const at::detail::Recording& recording,
              std::unique_ptr<at::detail::Derivative> derivative) override;
  void check_in_place(const char* op, const at::Tensor& self) override;
  void rebase(const at::Tensor& self, const at::Tensor& result) override;
  void replace_history(const at::Tensor& self, const at::Tensor& result) override;
  bool is_leaf(const at::Tensor& tensor) override;
  const at::Tensor& grad(const at::Tensor& self) override;

  // The holder of the gradient of `self`, made on first use.
  AccumulateGrad& accumulator(const at::Tensor& self);

  // Not valid for a leaf.
  Edge origin;
  c10::intrusive_ptr<AccumulateGrad> grad_holder;
  bool retains_grad = false;
};

// The node that made the tensor, if any. For a view, this follows any write to its base.
const Edge& origin_of(const at::Tensor& tensor);

// Where the tensor's gradient flows: its origin, or its accumulator if it is a leaf that requires
// grad, or nowhere.
Edge gradient_edge(const at::Tensor& tensor);

void set_history(const at::Tensor& tensor, Edge origin);

}  // namespace torch::autograd::detail
