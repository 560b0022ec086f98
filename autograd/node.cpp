#include "autograd/node.h"

namespace torch::autograd {
namespace {

constinit thread_local uint64_t t_next_sequence_nr = 0;

}  // namespace

Node::Node() : Node(t_next_sequence_nr++) {}

Node::~Node() = default;

uint32_t Node::add_result(const at::Tensor& result) {
  results_.resize(results_.size() + 1);
  results_.back().sizes.append(result.sizes().begin(), result.sizes().end());
  results_.back().dtype = result.scalar_type();
  return num_inputs() - 1;
}

at::Tensor Node::unpack_saved(size_t index) { return saved_[index].unpack(*this); }

void Node::accept_write_to(const at::Tensor& written) {
  for (detail::SavedTensor& saved : saved_) saved.accept_write_to(written);
}

void Node::release_saved() {
  for (detail::SavedTensor& saved : saved_) saved.release();
}

detail::ResultWatchers& Node::watchers(size_t result) {
  watchers_.resize(results_.size());
  return watchers_[result];
}

}  // namespace torch::autograd
