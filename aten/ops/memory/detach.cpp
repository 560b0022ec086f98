// Cutting a tensor off from its history.

#include "aten/generated/memory_ops.h"

namespace at {

Tensor ops::detach(const Tensor& self) {
  return make_alias(self, self.sizes(), self.strides(), self.storage_offset());
}

void ops::detach_(const Tensor& self) {
  TORCH_CHECK(!self.is_view(), "detach_: Can't detach views in-place. Use detach() instead.");
  if (at::detail::AutogradInterface* autograd = at::detail::autograd_of(self)) {
    autograd->replace_history(self, Tensor());
  }
}

}  // namespace at
