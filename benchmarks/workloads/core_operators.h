// ELU and advanced indexing, each forward plus backward.
#pragma once

#include "benchmarks/workloads/workload.h"

namespace taper::benchmarks {

inline void add_elu(Workloads& workloads) {
  for (const std::vector<int64_t>& sizes : {std::vector<int64_t>{1 << 20}, {999, 1001}}) {
    workloads.push_back({"core/elu/" + shape_name(sizes), 2, [=] {
                           return forward_and_backward(
                               torch::randn(sizes),
                               [](const torch::Tensor& input) { return torch::elu(input); });
                         }});
  }
}

// Takes `count` indices from dimension `dim` of a tensor of `sizes`.
struct IndexingShape {
  std::vector<int64_t> sizes;
  int64_t dim;
  int64_t count;
};

template <typename DrawIndices>
void add_indexing_row(Workloads& workloads, const std::string& row, DrawIndices draw_indices,
                      const std::vector<IndexingShape>& shapes) {
  for (const IndexingShape& shape : shapes) {
    const auto prepare = [=] {
      std::vector<torch::indexing::TensorIndex> indices(shape.dim, torch::indexing::Slice());
      indices.emplace_back(draw_indices(shape.sizes[shape.dim], shape.count));
      return forward_and_backward(torch::rand(shape.sizes),
                                  [=](const torch::Tensor& input) { return input.index(indices); });
    };
    workloads.push_back(
        {c10::str("core/", row, "/", shape_name(shape.sizes), "_take_", shape.count), 3, prepare});
  }
}

inline void add_core_operators(Workloads& workloads) {
  add_elu(workloads);

  constexpr int64_t kHotRowCount = 8;
  const auto distinct = [](int64_t size, int64_t count) {
    return torch::randperm(size).narrow(0, 0, count);
  };
  const auto hot = [=](int64_t size, int64_t count) {
    return distinct(size, kHotRowCount).index({torch::randint(kHotRowCount, {count})});
  };
  const auto any = [](int64_t size, int64_t count) { return torch::randint(size, {count}); };
  add_indexing_row(workloads, "index_distinct_rows", distinct,
                   {{{20000, 64}, 0, 16384}, {{3001, 257}, 0, 2000}, {{100003, 7}, 0, 50000}});
  add_indexing_row(workloads, "index_hot_rows", hot,
                   {{{1000, 64}, 0, 16384}, {{301, 257}, 0, 2000}, {{5003, 7}, 0, 50000}});
  add_indexing_row(workloads, "index_inner_dim", any,
                   {{{1024, 1024}, 1, 512}, {{70001, 9}, 1, 5}, {{33, 501, 31}, 1, 700}});
}

}  // namespace taper::benchmarks
