#include "aten/cpu/random/distributions.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <optional>

#include "aten/cpu/random/mt19937.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/random/distributions.cpp"
#include "hwy/foreach_target.h"  // Must precede highway.h.
// The per-target headers follow.
#include "aten/cpu/math/log-inl.h"
#include "aten/cpu/math/trig-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

// Samples are made in runs that stay in the first-level cache.
constexpr size_t kRun = Mt19937::kWords * 2;
static_assert(kRun % (2 * kNormalBlock) == 0);

template <typename T>
using Tag = hn::CappedTag<T, 64 / sizeof(T)>;

// Stores convert(words) for each vector of samples, each of which takes kWordsPerSample words.
template <size_t kWordsPerSample, class D, class Convert>
HWY_INLINE void fill_converted(D d, Mt19937& engine, hn::TFromD<D>* out, size_t count,
                               Convert convert) {
  const size_t lanes = hn::Lanes(d);
  HWY_ALIGN uint32_t words[kRun * kWordsPerSample];
  for (size_t done = 0; done < count; done += kRun) {
    const size_t run = std::min(kRun, count - done);
    const size_t whole = run - run % lanes;
    if (whole < run) std::fill_n(words + whole * kWordsPerSample, lanes * kWordsPerSample, 0);
    fill_words(engine, words, run * kWordsPerSample);
    for (size_t i = 0; i < whole; i += lanes) {
      hn::StoreU(convert(words + i * kWordsPerSample), d, out + done + i);
    }
    if (whole < run) {
      hn::StoreN(convert(words + whole * kWordsPerSample), d, out + done + whole, run - whole);
    }
  }
}

HWY_INLINE hn::Vec<Tag<float>> load_unit(Tag<float> d, const uint32_t* words) {
  const Tag<uint32_t> du;
  const auto bits = hn::And(hn::Load(du, words), hn::Set(du, 0xffffffU));
  return hn::Mul(hn::ConvertTo(d, hn::BitCast(Tag<int32_t>(), bits)), hn::Set(d, 0x1p-24F));
}

HWY_INLINE hn::Vec<Tag<double>> load_unit(Tag<double> d, const uint32_t* words) {
  const Tag<uint32_t> du32;
  const Tag<uint64_t> du;
  const auto draws = hn::BitCast(du, hn::Reverse2(du32, hn::Load(du32, words)));
  const auto bits = hn::And(draws, hn::Set(du, 0x1fffffffffffffU));
  return hn::Mul(hn::ConvertTo(d, hn::BitCast(Tag<int64_t>(), bits)), hn::Set(d, 0x1p-53));
}

template <typename T>
void fill_uniform_impl(Mt19937& engine, T* out, size_t count, T from, T to) {
  const Tag<T> d;
  fill_converted<sizeof(T) / sizeof(uint32_t)>(
      d, engine, out, count, [=](const uint32_t* words) HWY_ATTR {
        const auto sample =
            hn::MulAdd(load_unit(d, words), hn::Set(d, to - from), hn::Set(d, from));
        return hn::IfThenElse(hn::Eq(sample, hn::Set(d, to)), hn::Set(d, from), sample);
      });
}

// Turns two vectors of uniform samples into normal ones.
template <class D, class V, typename T>
HWY_INLINE void box_muller(D d, V& first, V& second, T mean, T stddev) {
  const V log = simd::log(d, hn::Sub(hn::Set(d, 1), first));
  const V radius = hn::Sqrt(hn::Mul(log, hn::Set(d, -2)));
  V sine;
  V cosine;
  simd::sincos_in_range(d, hn::Mul(second, hn::Set(d, 2 * std::numbers::pi_v<T>)), sine, cosine);
  first = hn::MulAdd(hn::Mul(radius, cosine), hn::Set(d, stddev), hn::Set(d, mean));
  second = hn::MulAdd(hn::Mul(radius, sine), hn::Set(d, stddev), hn::Set(d, mean));
}

// In each block, element j pairs with element j + 8.
template <typename T>
void box_muller_blocks(T* data, size_t count, T mean, T stddev) {
  constexpr size_t kHalf = kNormalBlock / 2;
  size_t block = 0;
  if constexpr (!HWY_HAVE_SCALABLE && hn::MaxLanes(Tag<T>()) == kNormalBlock) {
    const Tag<T> d;
    for (; block + 2 * kNormalBlock <= count; block += 2 * kNormalBlock) {
      const auto even = hn::LoadU(d, data + block);
      const auto odd = hn::LoadU(d, data + block + kNormalBlock);
      auto first = hn::ConcatLowerLower(d, odd, even);
      auto second = hn::ConcatUpperUpper(d, odd, even);
      box_muller(d, first, second, mean, stddev);
      hn::StoreU(hn::ConcatLowerLower(d, second, first), d, data + block);
      hn::StoreU(hn::ConcatUpperUpper(d, second, first), d, data + block + kNormalBlock);
    }
  }
  const hn::CappedTag<T, kHalf> d;
  for (; block < count; block += kNormalBlock) {
    for (size_t i = block; i < block + kHalf; i += hn::Lanes(d)) {
      auto first = hn::LoadU(d, data + i);
      auto second = hn::LoadU(d, data + i + kHalf);
      box_muller(d, first, second, mean, stddev);
      hn::StoreU(first, d, data + i);
      hn::StoreU(second, d, data + i + kHalf);
    }
  }
}

template <typename T>
void fill_normal_blocks(Mt19937& engine, T* out, size_t count, T mean, T stddev) {
  for (size_t done = 0; done < count; done += kRun) {
    const size_t run = std::min(kRun, count - done);
    fill_uniform_impl<T>(engine, out + done, run, 0, 1);
    box_muller_blocks(out + done, run - run % kNormalBlock, mean, stddev);
  }
  if (count % kNormalBlock != 0) {
    T* last_block = out + count - kNormalBlock;
    fill_uniform_impl<T>(engine, last_block, kNormalBlock, 0, 1);
    box_muller_blocks(last_block, kNormalBlock, mean, stddev);
  }
}

void fill_exponential_impl(Mt19937& engine, double* out, size_t count, double rate) {
  const Tag<double> d;
  fill_converted<2>(d, engine, out, count, [=](const uint32_t* words) HWY_ATTR {
    return hn::Mul(simd::log1p(d, hn::Neg(load_unit(d, words))), hn::Set(d, -1 / rate));
  });
}

template <typename T>
void fill_bernoulli_impl(Mt19937& engine, T* out, size_t count, double probability) {
  if constexpr (sizeof(T) == sizeof(double)) {
    const Tag<T> d;
    fill_converted<2>(d, engine, out, count, [=](const uint32_t* words) HWY_ATTR {
      return hn::IfThenElseZero(hn::Lt(load_unit(d, words), hn::Set(d, probability)),
                                hn::Set(d, 1));
    });
  } else {
    // Compares the 53 bits of each draw with a threshold, word by word, to fill whole vectors.
    const auto threshold = static_cast<uint64_t>(std::ceil(probability * 0x1p53));
    const Tag<uint32_t> du;
    const hn::Rebind<T, Tag<uint32_t>> d;
    fill_converted<2>(d, engine, out, count, [=](const uint32_t* words) HWY_ATTR {
      hn::Vec<Tag<uint32_t>> high;
      hn::Vec<Tag<uint32_t>> low;
      hn::LoadInterleaved2(du, words, high, low);
      // A true mask is -1, which borrows from the high word.
      const auto borrow =
          hn::VecFromMask(du, hn::Lt(low, hn::Set(du, static_cast<uint32_t>(threshold))));
      const auto difference = hn::Sub(hn::Add(hn::And(high, hn::Set(du, 0x1fffffU)), borrow),
                                      hn::Set(du, static_cast<uint32_t>(threshold >> 32)));
      const auto below = hn::ShiftRight<31>(difference);
      if constexpr (sizeof(T) == 1) {
        return hn::TruncateTo(d, below);
      } else {
        return hn::ConvertTo(d, hn::BitCast(Tag<int32_t>(), below));
      }
    });
  }
}

}  // namespace
}  // namespace at::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::cpu {
namespace {

template <typename T>
void fill_normal_of(Mt19937& engine, std::optional<double>& spare, T* out, size_t count,
                    double mean, double stddev) {
  if (count < kNormalBlock) {
    std::generate_n(out, count,
                    [&] { return static_cast<T>(draw_normal(engine, spare) * stddev + mean); });
    return;
  }
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(fill_normal_blocks<T>)(engine, out, count, static_cast<T>(mean),
                                                           static_cast<T>(stddev));
}

}  // namespace

double draw_normal(Mt19937& engine, std::optional<double>& spare) {
  if (spare) {
    const double sample = *spare;
    spare.reset();
    return sample;
  }
  const double angle = 2 * std::numbers::pi * draw_unit_double(engine);
  const double radius = std::sqrt(-2 * std::log1p(-draw_unit_double(engine)));
  spare = radius * std::sin(angle);
  return radius * std::cos(angle);
}

void fill_uniform(Mt19937& engine, float* out, size_t count, float from, float to) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(fill_uniform_impl<float>)(engine, out, count, from, to);
}

void fill_uniform(Mt19937& engine, double* out, size_t count, double from, double to) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(fill_uniform_impl<double>)(engine, out, count, from, to);
}

void fill_normal(Mt19937& engine, std::optional<double>& spare, float* out, size_t count,
                 double mean, double stddev) {
  fill_normal_of(engine, spare, out, count, mean, stddev);
}

void fill_normal(Mt19937& engine, std::optional<double>& spare, double* out, size_t count,
                 double mean, double stddev) {
  fill_normal_of(engine, spare, out, count, mean, stddev);
}

void fill_exponential(Mt19937& engine, double* out, size_t count, double rate) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(fill_exponential_impl)(engine, out, count, rate);
}

void fill_bernoulli(Mt19937& engine, uint8_t* out, size_t count, double probability) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(fill_bernoulli_impl<uint8_t>)(engine, out, count, probability);
}

void fill_bernoulli(Mt19937& engine, float* out, size_t count, double probability) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(fill_bernoulli_impl<float>)(engine, out, count, probability);
}

void fill_bernoulli(Mt19937& engine, double* out, size_t count, double probability) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(fill_bernoulli_impl<double>)(engine, out, count, probability);
}

}  // namespace at::cpu
#endif
