// The inputs that one output of a pooling looks at, along one dim.
#pragma once

#include <cstdint>
#include <vector>

namespace at::cpu {

struct Window {
  int64_t begin;
  int64_t end;
  int64_t step;
  // Its length with the padding that it covers.
  int64_t padded_length;
};

// For each spatial dim, the window of each output.
using Windows = std::vector<std::vector<Window>>;

}  // namespace at::cpu
