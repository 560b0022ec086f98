#include "autograd/view_history.h"

#include <string>
#include <utility>

#include "aten/functions.h"
#include "aten/ops/support/strided_window.h"

namespace torch::autograd::detail {
namespace {

using at::ops::StridedWindow;

class ReadWindow final : public Node {
 public:
  explicit ReadWindow(StridedWindow window) : window_(std::move(window)) {}

  std::string name() const override { return "AsStridedBackward0"; }
  void apply(at::detail::Backward& step) override { step.set(0, window_.scatter(step.grad())); }

 private:
  StridedWindow window_;
};

class WriteWindow final : public Node {
 public:
  explicit WriteWindow(StridedWindow window) : window_(std::move(window)) {}

  std::string name() const override { return "torch::autograd::CopySlices"; }

  void apply(at::detail::Backward& step) override {
    const at::Tensor base_grad = window_.copy_as_base(step.grad());
    const at::Tensor inside = window_.view_of(base_grad);
    if (step.needs(1)) step.set(1, inside.clone(c10::MemoryFormat::Contiguous));
    if (step.needs(0)) {
      inside.zero_();
      step.set(0, base_grad);
    }
  }

 private:
  StridedWindow window_;
};

}  // namespace

Edge read_window(const at::Tensor& view, const at::Tensor& base, Edge base_origin) {
  auto node = c10::make_intrusive<ReadWindow>(StridedWindow(base, view));
  node->add_edge(std::move(base_origin));
  const uint32_t result_nr = node->add_result(view);
  return {std::move(node), result_nr};
}

Edge write_window(const at::Tensor& view, const at::Tensor& base, Edge base_origin, Edge written) {
  auto node = c10::make_intrusive<WriteWindow>(StridedWindow(base, view));
  node->add_edge(std::move(base_origin));
  node->add_edge(std::move(written));
  const uint32_t result_nr = node->add_result(base);
  return {std::move(node), result_nr};
}

}  // namespace torch::autograd::detail
