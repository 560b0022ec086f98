// What the random operators share: a locked stream, and filling a tensor from it.
//
//   draw_into(result, generator, kernels::draw_uniform, 0.0, 1.0);
#pragma once

#include <mutex>
#include <optional>

#include "aten/generated/random_ops.h"
#include "aten/random.h"

namespace at::ops {

// Holds the generator's lock, or the default generator's if there is none, while it lives.
class LockedStream {
 public:
  explicit LockedStream(const std::optional<Generator>& given)
      : generator_(given && given->defined() ? *given : at::detail::getDefaultCPUGenerator()),
        lock_(generator_.mutex()) {
    TORCH_CHECK(generator_.device().is_cpu(), "Expected a generator of the CPU, but found one of ",
                generator_.device());
  }

  cpu::RandomStream& operator*() const { return generator_.get<CPUGeneratorImpl>()->stream(); }

 private:
  const Generator& generator_;
  std::lock_guard<std::mutex> lock_;
};

// A tensor without gaps whose elements lie in memory in the same order as those of `target`.
inline Tensor dense_stand_in(const Tensor& target) {
  return target.is_non_overlapping_and_dense() ? target : at::empty_like(target);
}

// Copies what was written to a dense_stand_in to its target. Records nothing.
void deliver(const Tensor& target, const Tensor& stand_in);

// Calls kernel(dense, stream, args...), so that samples go to `target` in the order of its memory.
template <typename Kernel, typename... Args>
Tensor draw_into(const Tensor& target, const std::optional<Generator>& generator, Kernel kernel,
                 const Args&... args) {
  const Tensor dense = dense_stand_in(target);
  kernel(dense, *LockedStream(generator), args...);
  deliver(target, dense);
  return target;
}

// What an operator fills: the caller's tensor if that fits, or else a new one.
Tensor tensor_to_fill(const Output& out, const Tensor& self);
Tensor tensor_to_fill(const Output& out, IntArrayRef sizes, const TensorOptions& options);
Tensor tensor_to_fill(const Output& out, const Tensor& like, const TensorOptions& options,
                      std::optional<MemoryFormat> format);

// Samples do not depend differentiably on the parameters of their distribution.
void record_zero_derivative(const char* node, const Tensor& result, const TensorRefs& inputs);

// False for NaN.
bool all_within(const Tensor& values, const Scalar& min, const std::optional<Scalar>& max);

}  // namespace at::ops
