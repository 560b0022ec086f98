#include "aten/ops/support/overlap.h"

#include <cstdint>

namespace at::ops {
namespace {

uintptr_t address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

// Compares addresses, because from_blob can put two storages on the same memory.
bool storages_intersect(const Storage& a, const Storage& b) {
  return address(a.data()) < address(b.data()) + b.nbytes() &&
         address(b.data()) < address(a.data()) + a.nbytes();
}

uintptr_t end_of(const Tensor& tensor) {
  const int64_t span = c10::detail::checked_span(tensor.sizes(), tensor.strides());
  return address(tensor.data_ptr()) + span * tensor.itemsize();
}

}  // namespace

bool spans_intersect(const Tensor& a, const Tensor& b) {
  return storages_intersect(a.storage(), b.storage()) && a.numel() > 0 && b.numel() > 0 &&
         address(a.data_ptr()) < end_of(b) && address(b.data_ptr()) < end_of(a);
}

bool same_elements(const Tensor& a, const Tensor& b) {
  if (a.data_ptr() != b.data_ptr() || a.itemsize() != b.itemsize()) return false;
  if (a.is_contiguous() && b.is_contiguous()) return a.numel() == b.numel();
  return a.sizes() == b.sizes() && a.strides() == b.strides();
}

void check_no_internal_overlap(const char* op, const Tensor& written) {
  if (written.is_contiguous()) return;
  for (int64_t d = 0; d < written.dim(); ++d) {
    TORCH_CHECK(written.strides()[d] != 0 || written.sizes()[d] <= 1, op,
                ": more than one element of the written-to tensor refers to a single memory "
                "location (sizes ",
                written.sizes(), ", strides ", written.strides(), "). Please clone() it first.");
  }
}

bool can_write_while_reading(const char* op, const Tensor& written, const Tensor& read) {
  if (written.is_same(read) || !spans_intersect(written, read) || same_elements(written, read)) {
    return true;
  }
  TORCH_CHECK(!written.is_non_overlapping_and_dense() || !read.is_non_overlapping_and_dense(), op,
              ": some elements of the input tensor and the written-to tensor refer to a single "
              "memory location. Please clone() the tensor before performing the operation.");
  return false;
}

}  // namespace at::ops
