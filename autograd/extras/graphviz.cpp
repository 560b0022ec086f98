#include "autograd/extras/graphviz.h"

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "autograd/history.h"
#include "autograd/schedule.h"

namespace torch::autograd {
namespace {

// Inside quotes, dot still reads backslash escapes and HTML entities.
std::string escape(const std::string& text) {
  return absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}, {"\n", "\\n"}});
}

}  // namespace

std::string to_graphviz(const variable_list& outputs,
                        const std::vector<std::pair<std::string, at::Tensor>>& names) {
  std::vector<Node*> roots;
  for (size_t i = 0; i < outputs.size(); ++i) {
    roots.push_back(detail::gradient_edge(outputs[i]).function.get());
    TORCH_CHECK(roots.back() != nullptr, "to_graphviz: output ", i, " does not require grad");
  }
  absl::flat_hash_map<const Node*, std::string> labels;
  for (const auto& [name, tensor] : names) {
    labels[detail::gradient_edge(tensor).function.get()] = name;
  }

  const detail::Schedule graph(roots);
  std::string text = "digraph {\n  node [shape=box];\n";
  for (const detail::Schedule::Id id : graph.order()) {
    const Node& node = graph.node(id);
    const auto label = labels.find(&node);
    absl::SubstituteAndAppend(&text, "  n$0 [label=\"$1\"];\n", id,
                              escape(label != labels.end() ? label->second : node.name()));
    for (size_t i = 0; i < node.num_outputs(); ++i) {
      const Edge& edge = node.next_edge(i);
      if (!edge.is_valid()) continue;
      const c10::IntArrayRef sizes = edge.function->result_shape(edge.input_nr).sizes;
      absl::SubstituteAndAppend(&text, "  n$0 -> n$1 [label=\"$2\"];\n", graph.successors(id)[i],
                                id, c10::str(sizes));
    }
  }
  return text + "}\n";
}

}  // namespace torch::autograd
