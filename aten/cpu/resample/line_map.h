// A sparse linear map from one line of elements to another: each output is a weighted sum of a few
// inputs. Interpolation and average pooling are such maps along each dim in turn.
#pragma once

#include <cstdint>
#include <vector>

namespace at::cpu {

struct LineMap {
  struct Tap {
    int64_t input;
    double weight;
  };

  int64_t output_size() const { return static_cast<int64_t>(starts.size()) - 1; }
  // Closes the output that the taps added since the last call belong to.
  void end_output() { starts.push_back(static_cast<int64_t>(taps.size())); }

  int64_t input_size = 0;
  // Output i sums taps[starts[i]] up to taps[starts[i + 1]].
  std::vector<int64_t> starts{0};
  std::vector<Tap> taps{};
};

}  // namespace at::cpu
