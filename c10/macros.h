// Compiler hints, and the rule that `at` sees every name of `c10`.
#pragma once

#define C10_LIKELY(expr) (__builtin_expect(static_cast<bool>(expr), 1))
#define C10_UNLIKELY(expr) (__builtin_expect(static_cast<bool>(expr), 0))
#define C10_NOINLINE __attribute__((noinline))
#define C10_ALWAYS_INLINE __attribute__((always_inline)) inline

// Taper's libraries are static, so nothing is exported. Programs still write these.
#define C10_API
#define TORCH_API

namespace c10 {}

namespace at {
using namespace c10;
}  // namespace at
