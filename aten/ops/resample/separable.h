// Linear filters that act on each spatial dim in turn. The derivative of such a filter is another,
// so one kernel serves every order of derivative, and no two threads add to one element.
#pragma once

#include <vector>

#include "aten/cpu/resample/line_map.h"
#include "aten/tensor.h"

namespace at::ops {

// One map for each of a tensor's last dims.
using LineMaps = std::vector<cpu::LineMap>;

// `self` is floating-point. A batch of images keeps its memory format.
Tensor apply_separable(const char* node, const Tensor& self, const LineMaps& maps);

LineMaps transposed(const LineMaps& maps);

}  // namespace at::ops
