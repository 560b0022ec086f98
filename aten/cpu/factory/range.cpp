// Evenly spaced numbers. They are computed in 64 bits, in blocks, and then converted.

#include <algorithm>
#include <cmath>

#include "aten/cpu/loop/transfer.h"
#include "aten/generated/factory_kernels.h"
#include "aten/parallel/parallel.h"

namespace at {
namespace {

// `out` is contiguous.
template <typename Wide, typename ValueAt>
void generate(const cpu::Array& out, ValueAt value_at) {
  constexpr int kBlock = 64;
  parallel_for(0, out.numel, internal::GRAIN_SIZE, [&](int64_t begin, int64_t end) {
    Wide block[kBlock];
    for (int64_t first = begin; first < end; first += kBlock) {
      for (int i = 0; i < kBlock; ++i) block[i] = value_at(static_cast<Wide>(first) + i);
      cpu::convert(out.as<char>() + first * out.itemsize(), out.dtype, block,
                   std::is_integral_v<Wide> ? kLong : kDouble,
                   std::min<int64_t>(kBlock, end - first));
    }
  });
}

}  // namespace

void cpu::fill_by_step(const Array& out, const Scalar& start, const Scalar& step) {
  if (isFloatingType(out.dtype)) {
    generate<double>(out, [from = start.toDouble(), by = step.toDouble()](double index) {
      return from + by * index;
    });
  } else {
    // Unsigned, because the unused end of the last block may overflow.
    const auto from = static_cast<uint64_t>(start.wrap_to<int64_t>());
    const auto by = static_cast<uint64_t>(step.wrap_to<int64_t>());
    generate<uint64_t>(out, [from, by](uint64_t index) { return from + by * index; });
  }
}

void cpu::fill_between(const Array& out, double start, double end) {
  const auto last = static_cast<double>(out.numel - 1);
  const double step = out.numel > 1 ? (end - start) / last : 0;
  const auto halfway = static_cast<double>(std::max<int64_t>(out.numel / 2, 1));
  const bool is_truncated = !isFloatingType(out.dtype);
  // Each half counts from its own end, so that both ends are exact.
  generate<double>(out, [=](double index) {
    const double from = index < halfway ? start : end;
    const double steps = index < halfway ? index : index - last;
    // libtorch rounds once, and an integer shows it when the value is truncated.
    return is_truncated ? std::fma(step, steps, from) : from + step * steps;
  });
}

// libm's pow is exact for whole powers, which integer results depend on.
void cpu::raise_base(const Array& exponents, double base) {
  double* const values = exponents.as<double>();
  parallel_for(0, exponents.numel, internal::GRAIN_SIZE / 16, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) values[i] = std::pow(base, values[i]);
  });
}

}  // namespace at
