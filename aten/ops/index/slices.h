// The three differentiable steps that indexing operators are made of: taking slices from a table,
// summing slices into a table of zeros, and putting slices into a table. Each is the derivative of
// another, so there are derivatives of every order.
//
// `rows` is contiguous int64 of any sizes, and in bounds (see rows.h). Each element names one slice
// by its row-major position among the indexed dims.
//
//   take_slices("Node", x, Slicing::along(x.sizes(), 1), rows);  // x[:, rows]
#pragma once

#include <cstdint>
#include <initializer_list>

#include "aten/cpu/index/combine.h"
#include "aten/ops/support/output.h"

namespace at::ops {

using cpu::Combine;

// Which dims of a table are indexed. It holds no tensor, so a derivative may capture it.
struct Slicing {
  DimVector table_sizes;
  // Ascending.
  DimVector dims;
  // How many of the other dims come before those of `rows` in the slices.
  int64_t place;

  // A 0-dim table counts as one element.
  static Slicing along(IntArrayRef table_sizes, int64_t dim);
  // The table as one long vector.
  static Slicing flat(IntArrayRef table_sizes);

  // One number per dim of the slices, given those of the table and of the rows.
  DimVector arrange(IntArrayRef of_table, IntArrayRef of_rows) const;
  DimVector slice_sizes(IntArrayRef rows_sizes) const { return arrange(table_sizes, rows_sizes); }
};

// `result`, if given, has the sizes of the slices, any strides, and overlaps no input.
Tensor take_slices(const char* node, const Tensor& table, const Slicing& slicing,
                   const Tensor& rows, Tensor result = {});

// Records nothing.
void copy_slices_to(const Tensor& result, const Tensor& table, const Slicing& slicing,
                    const Tensor& rows);

Tensor sum_slices(const Tensor& values, const Slicing& slicing, const Tensor& rows);

// What put_slices writes. The values broadcast to the slices, and have the table's dtype.
struct Update {
  const Tensor& values;
  bool accumulates = false;
  Scalar alpha = 1;
};

// Writes to `result`, which holds the elements of `table`, and returns it.
Tensor put_slices(const char* node, Tensor result, const Tensor& table, const Slicing& slicing,
                  const Tensor& rows, const Update& update);

// Adds in the form that the kernels take, for any dtype, and records nothing. With `clears`, the
// table is contiguous and counts as zeros.
void accumulate(const Tensor& table, int64_t dim, const Tensor& rows, const Tensor& values,
                const Scalar& alpha, bool clears);

// Like Output::copy_of, but a new tensor is contiguous.
Tensor contiguous_copy_of(const Output& out, const Tensor& self,
                          std::initializer_list<OptionalTensor> inputs);

// Throws, as libtorch does, if an in-place form would surely write to one of these inputs.
void check_disjoint(const Output& out, const Tensor& self,
                    std::initializer_list<OptionalTensor> inputs);

}  // namespace at::ops
