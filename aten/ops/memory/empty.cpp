// Uninitialised tensors, and changing a tensor's size.

#include <algorithm>

#include "aten/generated/memory_ops.h"
#include "aten/ops/support/forms.h"

namespace at {
namespace {

std::optional<MemoryFormat> chosen_format(const char* op, const TensorOptions& options,
                                          std::optional<MemoryFormat> format) {
  TORCH_CHECK(!format || !options.has_memory_format(), op,
              ": memory_format is set both in the options and as an argument");
  return format ? format : options.memory_format_opt();
}

}  // namespace

Tensor ops::empty(IntArrayRef size, TensorOptions options,
                  std::optional<MemoryFormat> memory_format) {
  return allocate(
      size, checked_dtype("empty", options),
      chosen_format("empty", options, memory_format).value_or(MemoryFormat::Contiguous));
}

Tensor ops::empty_strided(IntArrayRef size, IntArrayRef stride, TensorOptions options) {
  return allocate_strided(size, stride, checked_dtype("empty_strided", options));
}

Tensor ops::empty_like(const Tensor& self, TensorOptions options,
                       std::optional<MemoryFormat> memory_format) {
  const ScalarType dtype = checked_dtype("empty_like", self.options().merge_in(options));
  const MemoryFormat format =
      chosen_format("empty_like", options, memory_format).value_or(MemoryFormat::Preserve);
  if (format != MemoryFormat::Preserve) return allocate(self.sizes(), dtype, format);
  if (self.dim() > 1 && self.is_non_overlapping_and_dense()) {
    return allocate_strided(self.sizes(), self.strides(), dtype);
  }
  return pointwise_result(Output("empty_like"), dtype, {&self});
}

Tensor ops::new_empty(const Tensor& self, IntArrayRef size, TensorOptions options) {
  return at::empty(size, self.options().merge_in(options));
}

Tensor ops::new_empty_strided(const Tensor& self, IntArrayRef size, IntArrayRef stride,
                              TensorOptions options) {
  return at::empty_strided(size, stride, self.options().merge_in(options));
}

void ops::resize_(const Tensor& self, IntArrayRef size, std::optional<MemoryFormat> memory_format) {
  TORCH_CHECK(!self.requires_grad(), "resize_: cannot resize variables that require grad");
  check_writable("resize_", self, /*needs_grad=*/false);
  if (self.sizes() == size && !memory_format) return;
  const int64_t numel = c10::detail::checked_numel(size);
  const DimVector strides =
      c10::detail::strides_for(size, memory_format.value_or(MemoryFormat::Contiguous));
  size_t bytes = 0;
  TORCH_CHECK(!__builtin_add_overflow(numel, self.storage_offset(), &bytes) &&
                  !__builtin_mul_overflow(bytes, self.itemsize(), &bytes),
              "resize_: Storage size calculation overflowed with sizes ", size);
  if (numel > 0 && bytes > self.storage().nbytes()) {
    self.storage().unsafeGetStorageImpl()->grow(bytes);
  }
  TensorImpl& impl = *self.unsafeGetTensorImpl();
  impl.set_geometry(size, strides, self.storage_offset());
  impl.bump_version();
}

void ops::resize_as_(const Tensor& self, const Tensor& the_template,
                     std::optional<MemoryFormat> memory_format) {
  if (memory_format == MemoryFormat::Preserve) memory_format = the_template.suggest_memory_format();
  ops::resize_(self, the_template.sizes(), memory_format);
}

}  // namespace at
