// Where a view lies in a tensor on the same storage, kept without either tensor. It carries
// gradients between the two, differentiably, even if elements of either share an address.
#pragma once

#include <cstdint>

#include "aten/tensor.h"

namespace at::ops {

class StridedWindow {
 public:
  StridedWindow(const Tensor& base, const Tensor& view);

  // The gradient of the base, given that of the view.
  Tensor scatter(const Tensor& view_grad) const;

  // A copy of `values` that lies in memory as the base does, and the window on such a copy.
  Tensor copy_as_base(const Tensor& values) const;
  Tensor view_of(const Tensor& copy) const { return view_.on(copy); }

 private:
  struct Geometry {
    DimVector sizes;
    DimVector strides;
    int64_t offset;

    Tensor on(const Tensor& memory) const { return memory.as_strided(sizes, strides, offset); }
    int64_t end() const;
    bool may_overlap() const;
    // Adds `values` to the elements of `memory`, a vector, that this geometry covers.
    void add_to(const Tensor& memory, const Tensor& values) const;
  };

  Tensor zeroed_memory(const Tensor& like) const;

  // The offsets count from the first element of either.
  Geometry base_;
  Geometry view_;
};

}  // namespace at::ops
