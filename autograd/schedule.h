// The order in which a backward pass visits the nodes that its roots reach: each node after all
// that send it a gradient, and otherwise the newest first, as in libtorch.
#pragma once

#include <cstdint>

#include "autograd/node.h"

namespace torch::autograd::detail {

class Schedule {
 public:
  // Nodes are numbered from 0 in the order in which they were found.
  using Id = uint32_t;
  static constexpr Id kNone = UINT32_MAX;

  explicit Schedule(c10::ArrayRef<Node*> roots);

  size_t size() const { return entries_.size(); }
  Node& node(Id id) const { return *entries_[id].node; }
  Id root(size_t index) const { return roots_[index]; }
  // Where the node's edges lead; kNone for an edge that is not valid.
  c10::ArrayRef<Id> successors(Id id) const {
    return {edges_.data() + entries_[id].first_edge, node(id).num_outputs()};
  }
  c10::ArrayRef<Id> order() const { return order_; }

 private:
  struct Entry {
    Node* node;
    uint32_t first_edge;
    uint32_t senders;
  };

  void discover(c10::ArrayRef<Node*> roots);
  void sort();

  c10::SmallVector<Entry, 32> entries_;
  c10::SmallVector<Id, 64> edges_;
  c10::SmallVector<Id, 2> roots_;
  c10::SmallVector<Id, 32> order_;
};

}  // namespace torch::autograd::detail
