// Fills tensors of any dtype with independent samples.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

#include "aten/cpu/loop/transfer.h"
#include "aten/cpu/random/distributions.h"
#include "aten/generated/random_kernels.h"

namespace at::cpu {
namespace {

using c10::detail::scalar_type_of;

constexpr int64_t kRun = 1024;
static_assert(kRun % kNormalBlock == 0);

// Calls draw(T* samples, count) for elements [begin, end), and converts the samples to out's dtype.
template <typename T, typename Draw>
void fill_range(const Array& out, int64_t begin, int64_t end, const Draw& draw) {
  T samples[kRun];
  for (int64_t i = begin; i < end; i += kRun) {
    const int64_t count = std::min(kRun, end - i);
    if (out.dtype == scalar_type_of<T>) {
      draw(out.as<T>() + i, count);
    } else {
      draw(samples, count);
      convert(out.as<char>() + i * out.itemsize(), out.dtype, samples, scalar_type_of<T>, count);
    }
  }
}

template <typename T, typename Draw>
void fill_as(const Array& out, const Draw& draw) {
  fill_range<T>(out, 0, out.numel, draw);
}

// Rounding to a half type can reach the excluded end again.
template <typename T>
void wrap_around(const Array& out, float from, float to) {
  const float end = T(to);
  std::replace_if(
      out.as<T>(), out.as<T>() + out.numel, [end](T sample) { return float{sample} == end; },
      T(from));
}

template <typename T>
void draw_bernoulli_each_of(const Array& out, Mt19937& engine, const T* p) {
  fill_as<T>(out, [&](T* samples, int64_t count) {
    fill_uniform(engine, samples, count, T{0}, T{1});
    for (int64_t i = 0; i < count; ++i) samples[i] = samples[i] < p[i] ? 1 : 0;
    p += count;
  });
}

}  // namespace

void draw_uniform(const Array& out, RandomStream& stream, double from, double to) {
  if (out.dtype == kDouble) {
    return fill_uniform(stream.engine, out.as<double>(), out.numel, from, to);
  }
  const auto low = static_cast<float>(from);
  const auto high = static_cast<float>(to);
  fill_as<float>(out, [&](float* samples, int64_t count) {
    fill_uniform(stream.engine, samples, count, low, high);
  });
  if (out.dtype == kHalf) wrap_around<Half>(out, low, high);
  if (out.dtype == kBFloat16) wrap_around<BFloat16>(out, low, high);
}

void draw_normal(const Array& out, RandomStream& stream, double mean, double std, bool in_blocks) {
  constexpr auto kBlock = static_cast<int64_t>(kNormalBlock);
  if (!in_blocks || out.numel < kBlock) {
    return fill_as<double>(out, [&](double* samples, int64_t count) {
      std::generate_n(samples, count,
                      [&] { return draw_normal(stream.engine, stream.spare_normal) * std + mean; });
    });
  }
  const auto draw = [&](auto* samples, int64_t count) {
    fill_normal(stream.engine, stream.spare_normal, samples, count, mean, std);
  };
  if (out.dtype == kDouble) return draw(out.as<double>(), out.numel);
  if (out.dtype == kFloat) return draw(out.as<float>(), out.numel);
  // Unlike the wider types, a half type spends no draws on the part of a block that is redone.
  const int64_t whole = out.numel - out.numel % kBlock;
  fill_range<float>(out, 0, whole, draw);
  if (whole < out.numel) fill_range<float>(out, out.numel - kBlock, out.numel, draw);
}

void draw_exponential(const Array& out, RandomStream& stream, double rate) {
  fill_as<double>(out, [&](double* samples, int64_t count) {
    fill_exponential(stream.engine, samples, count, rate);
  });
}

void draw_integers(const Array& out, RandomStream& stream, IntegerRange range) {
  const auto first = static_cast<uint64_t>(range.first);
  fill_as<int64_t>(out, [&](int64_t* samples, int64_t count) {
    uint32_t words[2 * kRun];
    fill_words(stream.engine, words, range.is_wide ? 2 * count : count);
    for (int64_t i = 0; i < count; ++i) {
      uint64_t draw = 0;
      if (range.is_wide) {
        draw = uint64_t{words[2 * i]} << 32 | words[2 * i + 1];
        if (range.count != 0) draw %= range.count;
      } else {
        draw = words[i] % static_cast<uint32_t>(range.count);
      }
      samples[i] = static_cast<int64_t>(first + draw);
    }
  });
}

void draw_bernoulli(const Array& out, RandomStream& stream, double p) {
  const auto draw = [&](auto* samples, int64_t count) {
    fill_bernoulli(stream.engine, samples, count, p);
  };
  if (out.itemsize() == 1) return draw(out.as<uint8_t>(), out.numel);
  if (out.dtype == kDouble) return draw(out.as<double>(), out.numel);
  fill_as<float>(out, draw);
}

void draw_bernoulli_each(const Array& out, RandomStream& stream, const Array& p) {
  if (p.dtype == kDouble) return draw_bernoulli_each_of(out, stream.engine, p.as<double>());
  draw_bernoulli_each_of(out, stream.engine, p.as<float>());
}

void draw_permutation(const Array& out, RandomStream& stream) {
  auto* const items = out.as<int64_t>();
  std::iota(items, items + out.numel, int64_t{0});
  for (int64_t i = 0; i + 1 < out.numel; ++i) {
    const auto left = static_cast<uint64_t>(out.numel - i);
    const uint64_t offset = left > UINT32_MAX ? draw64(stream.engine) % left
                                              : draw32(stream.engine) % static_cast<uint32_t>(left);
    std::swap(items[i], items[i + offset]);
  }
}

}  // namespace at::cpu
