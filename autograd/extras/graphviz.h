// The graph behind some tensors, as text for Graphviz's `dot`. Arrows follow the forward pass, and
// carry the sizes of the tensors.
//
//   std::ofstream("graph.dot") << to_graphviz({loss}, {{"weight", weight}});
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "autograd/node.h"

namespace torch::autograd {

// `names` label the nodes of those tensors, typically parameters.
std::string to_graphviz(const variable_list& outputs,
                        const std::vector<std::pair<std::string, at::Tensor>>& names = {});

}  // namespace torch::autograd
