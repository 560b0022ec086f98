// Runs the nodes of a graph in order, and carries gradients along its edges.
#pragma once

#include "autograd/node.h"

namespace torch::autograd::detail {

struct Root {
  Edge edge;
  at::Tensor grad;
};

struct PassOptions {
  bool retain_graph;
  bool create_graph;
  // Whether gradients go to leaves. If not, those at the targets are returned.
  bool accumulates;
};

// With targets, runs only the nodes that lead to one.
variable_list run_backward(c10::ArrayRef<Root> roots, c10::ArrayRef<Edge> targets,
                           PassOptions options);

}  // namespace torch::autograd::detail
