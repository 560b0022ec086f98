// Shares a convolution among threads. How the work is cut depends on the sizes alone, so results
// have the same bits at any thread count. Costs count multiplications.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "aten/parallel/parallel.h"
#include "c10/function_ref.h"
#include "c10/memory_pool.h"

namespace at::cpu::convolution {

// The least work that repays waking a thread.
inline constexpr double kCostPerThread = 200'000;

// Runs `count` tasks that cost `cost` together. Whole tasks go to each thread. Large ones that are
// left over run on the caller's, where their own loops can use all threads.
inline void run_tasks(int64_t count, double cost, c10::function_ref<void(int64_t)> task) {
  const auto run = [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) task(i);
  };
  const double each = cost / static_cast<double>(count);
  const int64_t left_over = each > 4 * kCostPerThread ? count % get_num_threads() : 0;
  parallel_for(0, count - left_over, static_cast<int64_t>(kCostPerThread / each) + 1, run);
  run(count - left_over, count);
}

// Into how many partial sums, each of `size` elements, to cut a sum of `terms` terms.
inline int64_t count_partial_sums(int64_t terms, int64_t size, double cost) {
  constexpr double kMostParts = 16;
  constexpr int64_t kMostElements = int64_t{1} << 21;
  const auto by_cost = static_cast<int64_t>(std::min(cost / kCostPerThread, kMostParts));
  const int64_t parts = std::max<int64_t>(std::min({by_cost, terms, kMostElements / size}), 1);
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(parts)));
}

// Buffers for the parts of a sum. The first is the total itself.
template <typename T>
class PartialSums {
 public:
  PartialSums(T* total, int64_t size, int64_t parts)
      : total_(total), size_(size), parts_(parts), others_((parts - 1) * size) {}

  T* operator[](int64_t part) const {
    return part == 0 ? total_ : others_.data() + ((part - 1) * size_);
  }

  void add_up() const {
    parallel_for(0, size_, internal::GRAIN_SIZE / parts_, [&](int64_t begin, int64_t end) {
      for (int64_t part = 1; part < parts_; ++part) {
        const T* terms = (*this)[part];
        for (int64_t i = begin; i < end; ++i) total_[i] += terms[i];
      }
    });
  }

 private:
  T* total_;
  int64_t size_;
  int64_t parts_;
  c10::detail::Scratch<T> others_;
};

}  // namespace at::cpu::convolution
