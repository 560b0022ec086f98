#include "c10/tensor_options.h"

namespace c10 {

TensorOptions TensorOptions::merge_in(TensorOptions other) const {
  if (!other.dtype_) other.dtype_ = dtype_;
  if (!other.device_) other.device_ = device_;
  if (!other.layout_) other.layout_ = layout_;
  if (!other.requires_grad_) other.requires_grad_ = requires_grad_;
  if (!other.pinned_memory_) other.pinned_memory_ = pinned_memory_;
  if (!other.memory_format_) other.memory_format_ = memory_format_;
  return other;
}

std::ostream& operator<<(std::ostream& stream, const TensorOptions& options) {
  const auto origin = [](bool is_set) { return is_set ? "" : " (default)"; };
  const auto word = [](bool value) { return value ? "true" : "false"; };
  const std::optional<MemoryFormat> format = options.memory_format_opt();
  return stream << "TensorOptions(dtype=" << options.dtype() << origin(options.has_dtype())
                << ", device=" << options.device() << origin(options.has_device())
                << ", layout=" << options.layout() << origin(options.has_layout())
                << ", requires_grad=" << word(options.requires_grad())
                << origin(options.has_requires_grad())
                << ", pinned_memory=" << word(options.pinned_memory())
                << origin(options.has_pinned_memory())
                << ", memory_format=" << (format ? str(*format) : "(nullopt)") << ')';
}

}  // namespace c10
