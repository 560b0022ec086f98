// Matrix products.
#pragma once

#include "benchmarks/workloads/workload.h"

namespace taper::benchmarks {

inline void add_products(Workloads& workloads) {
  workloads.push_back({"products/square_float32/1024", 1, []() -> Step {
                         const torch::Tensor a = torch::randn({1024, 1024});
                         const torch::Tensor b = torch::randn({1024, 1024});
                         return [=]() -> Outcome { return {.value = torch::mm(a, b)}; };
                       }});
}

}  // namespace taper::benchmarks
