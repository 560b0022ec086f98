// Whether writing one tensor could change what is read from another, or from itself.
#pragma once

#include "aten/tensor.h"

namespace at::ops {

// Whether the memory from the first to the last element of each intersects.
bool spans_intersect(const Tensor& a, const Tensor& b);

// Whether element i of `a` is element i of `b`, for every i.
bool same_elements(const Tensor& a, const Tensor& b);

// Throws if the tensor is expanded, so that several of its elements share an address.
void check_no_internal_overlap(const char* op, const Tensor& written);

// Whether `written` may be computed element by element from `read`. Throws, as libtorch does, if
// they surely overlap in part. False means that it is too hard to tell: go through a copy.
bool can_write_while_reading(const char* op, const Tensor& written, const Tensor& read);

}  // namespace at::ops
