// Views in which elements may repeat.

#include "aten/generated/view_ops.h"
#include "aten/ops/support/strided_window.h"
#include "aten/ops/view/geometry.h"

namespace at {

Tensor ops::expand(const Tensor& self, IntArrayRef size, bool /*implicit*/) {
  const int64_t rank = std::ssize(size);
  const int64_t added = rank - self.dim();
  TORCH_CHECK(added >= 0, "expand: the sizes ", size, " have fewer dims than the tensor's ",
              self.sizes());
  DimVector sizes(size);
  DimVector strides(rank);
  for (int64_t d = rank; d-- > 0;) {
    const int64_t own_size = d >= added ? self.sizes()[d - added] : 1;
    if (d >= added && sizes[d] == -1) sizes[d] = own_size;
    TORCH_CHECK(sizes[d] == own_size || (own_size == 1 && sizes[d] >= 0),
                "expand: a tensor of sizes ", self.sizes(), " cannot be expanded to ", size,
                " at dimension ", d);
    if (sizes[d] != own_size || self.dim() == 0) continue;
    strides[d] = d >= added ? self.strides()[d - added] : sizes[d + 1] * strides[d + 1];
  }
  c10::detail::checked_numel(sizes);
  Tensor result = make_view(self, sizes, strides, self.storage_offset());
  record("ExpandBackward0", result, wrt(self, kPassGrad));
  return result;
}

Tensor ops::expand_as(const Tensor& self, const Tensor& other) {
  return self.expand(other.sizes());
}

Tensor ops::broadcast_to(const Tensor& self, IntArrayRef size) { return self.expand(size); }

std::vector<Tensor> ops::broadcast_tensors(TensorList tensors) {
  DimVector sizes;
  for (const Tensor& tensor : tensors) {
    sizes = broadcast_sizes("broadcast_tensors", sizes, tensor.sizes());
  }
  std::vector<Tensor> results = tensors.vec();
  for (Tensor& result : results) {
    if (result.sizes() != sizes) result = result.expand(sizes);
  }
  return results;
}

std::vector<Tensor> ops::meshgrid(TensorList tensors) { return ops::meshgrid(tensors, "ij"); }

std::vector<Tensor> ops::meshgrid(TensorList tensors, std::string_view indexing) {
  TORCH_CHECK(!tensors.empty(), "meshgrid: the list of tensors is empty");
  TORCH_CHECK(indexing == "ij" || indexing == "xy",
              "meshgrid: indexing must be \"ij\" or \"xy\", got \"", indexing, "\"");
  const bool swaps_first_two = indexing == "xy" && tensors.size() >= 2;
  const auto dim_of = [&](size_t i) { return swaps_first_two && i < 2 ? 1 - i : i; };
  DimVector sizes(tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i) {
    check_same_dtype("meshgrid", tensors[0], tensors[i]);
    TORCH_CHECK(tensors[i].dim() <= 1, "meshgrid: expected 0-dim or 1-dim tensors, got sizes ",
                tensors[i].sizes());
    sizes[dim_of(i)] = tensors[i].numel();
  }
  std::vector<Tensor> grids;
  grids.reserve(tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i) {
    DimVector line(tensors.size(), 1);
    line[dim_of(i)] = tensors[i].numel();
    grids.push_back(tensors[i].view(line).expand(sizes));
  }
  return grids;
}

Tensor ops::unfold(const Tensor& self, int64_t dimension, int64_t size, int64_t step) {
  const int64_t dim = wrap_dim("unfold", dimension, self.dim());
  const int64_t length = self.dim() > 0 ? self.sizes()[dim] : 1;
  TORCH_CHECK(size >= 0 && size <= length, "unfold: size must be in [0, ", length, "] for dim ",
              dim, ", got ", size);
  TORCH_CHECK(step > 0, "unfold: step must be positive, got ", step);
  Geometry geometry(self);
  geometry.insert(self.dim(), size, self.dim() > 0 ? self.strides()[dim] : 1);
  if (self.dim() > 0) {
    geometry.sizes[dim] = (length - size) / step + 1;
    if (geometry.sizes[dim] > 1) geometry.strides[dim] *= step;
  }
  c10::detail::checked_numel(geometry.sizes);
  Tensor result = geometry.view_of(self);
  if (!needs_grad(self)) return result;
  record("UnfoldBackward0", result,
         wrt(self, [sizes = DimVector(self.sizes()), dim, size, step](const Tensor& grad) {
           const Tensor whole = grad.new_empty(sizes);
           return StridedWindow(whole, whole.unfold(dim, size, step)).scatter(grad);
         }));
  return result;
}

Tensor ops::as_strided(const Tensor& self, IntArrayRef size, IntArrayRef stride,
                       std::optional<int64_t> storage_offset) {
  const int64_t offset = storage_offset.value_or(self.storage_offset());
  const int64_t span = c10::detail::checked_span(size, stride);
  const auto capacity = static_cast<int64_t>(self.storage().nbytes() / self.itemsize());
  TORCH_CHECK(offset >= 0 && (span == 0 || span <= capacity - offset), "as_strided: sizes ", size,
              ", strides ", stride, " and storage offset ", offset,
              " are out of bounds for a storage of ", capacity, " elements");
  Tensor result = make_view(self, size, stride, offset);
  if (!needs_grad(self)) return result;
  record("AsStridedBackward0", result,
         wrt(self, [window = StridedWindow(self, result)](const Tensor& grad) {
           return window.scatter(grad);
         }));
  return result;
}

}  // namespace at
