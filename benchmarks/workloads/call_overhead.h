// Operators on 15 elements, where the call costs more than the arithmetic.
#pragma once

#include "benchmarks/workloads/workload.h"

namespace taper::benchmarks {

inline void add_call_overhead(Workloads& workloads) {
  constexpr double kTarget = 5;
  for (const std::vector<int64_t>& sizes : {std::vector<int64_t>{15}, {3, 5}}) {
    const auto add_row = [&](const std::string& row, auto operation) {
      workloads.push_back({"overhead/" + row + "/" + shape_name(sizes), kTarget, [=]() -> Step {
                             const torch::Tensor a = torch::rand(sizes);
                             const torch::Tensor b = torch::rand(sizes);
                             return [=]() -> Outcome { return {.value = operation(a, b)}; };
                           }});
    };
    add_row("add", [](const torch::Tensor& a, const torch::Tensor& b) { return a + b; });
    add_row("view", [](const torch::Tensor& a, const torch::Tensor&) { return a.view({5, 3}); });
    add_row("sum", [](const torch::Tensor& a, const torch::Tensor&) { return a.sum(); });
  }
}

}  // namespace taper::benchmarks
