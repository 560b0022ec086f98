// Splits the optimizers' steps over threads.

#include <algorithm>

#include "aten/cpu/optimizer/steps.h"
#include "aten/generated/optimizer_kernels.h"
#include "aten/parallel/parallel.h"

namespace at {
namespace {

// Threads meet at multiples of this, so that they share no cache line.
constexpr int64_t kBlock = 64;
// The least elements that are worth a thread. Adam's square root and division make it dearer.
constexpr int64_t kSgdGrain = 8192;
constexpr int64_t kAdamGrain = 4096;

// Calls `step(part, count)` for each thread's elements, where `part(array)` points to the first of
// them, or is null for an absent array.
template <typename T, typename Step>
void for_each_part(int64_t numel, int64_t grain, const Step& step) {
  parallel_for(0, (numel + kBlock - 1) / kBlock, grain / kBlock, [&](int64_t first, int64_t last) {
    const int64_t begin = first * kBlock;
    const auto part = [&](const cpu::Array& array) {
      return array.defined() ? array.as<T>() + begin : nullptr;
    };
    step(part, static_cast<size_t>(std::min(last * kBlock, numel) - begin));
  });
}

template <typename Step>
void for_each_part(const cpu::Array& parameter, int64_t grain, const Step& step) {
  parameter.dtype == kFloat ? for_each_part<float>(parameter.numel, grain, step)
                            : for_each_part<double>(parameter.numel, grain, step);
}

}  // namespace

void cpu::sgd_update(const Array& parameter, const Array& gradient, const Array& buffer,
                     const SgdStep& step) {
  for_each_part(parameter, kSgdGrain, [&](const auto& part, size_t count) {
    sgd_step(step, part(parameter), part(gradient), part(buffer), count);
  });
}

void cpu::adam_update(const Array& parameter, const Array& gradient, const Array& exp_avg,
                      const Array& exp_avg_sq, const Array& max_exp_avg_sq, const AdamStep& step) {
  for_each_part(parameter, kAdamGrain, [&](const auto& part, size_t count) {
    adam_step(step, part(parameter), part(gradient), part(exp_avg), part(exp_avg_sq),
              part(max_exp_avg_sq), count);
  });
}

}  // namespace at
