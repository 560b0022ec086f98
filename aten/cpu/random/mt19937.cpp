#include "aten/cpu/random/mt19937.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/random/mt19937.cpp"
#include "hwy/foreach_target.h"  // Must precede highway.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

// Every lane count up to 16 divides the 624 words.
using Tag = hn::CappedTag<uint32_t, Mt19937::kScratchWords>;
using Words = hn::Vec<Tag>;

constexpr size_t kFarOffset = 397;

HWY_INLINE Words successors(const uint32_t* near, const uint32_t* far) {
  const Tag d;
  const Words next = hn::LoadU(d, near + 1);
  const Words joined = hn::BitwiseIfThenElse(hn::Set(d, 0x80000000U), hn::LoadU(d, near), next);
  const Words matrix_row =
      hn::IfThenElseZero(hn::TestBit(next, hn::Set(d, 1)), hn::Set(d, 0x9908b0dfU));
  return hn::Xor3(hn::LoadU(d, far), hn::ShiftRight<1>(joined), matrix_row);
}

HWY_INLINE Words tempered(Words word) {
  const Tag d;
  word = hn::Xor(word, hn::ShiftRight<11>(word));
  word = hn::Xor(word, hn::And(hn::ShiftLeft<7>(word), hn::Set(d, 0x9d2c5680U)));
  word = hn::Xor(word, hn::And(hn::ShiftLeft<15>(word), hn::Set(d, 0xefc60000U)));
  return hn::Xor(word, hn::ShiftRight<18>(word));
}

void twist_impl(Mt19937& engine) {
  const Tag d;
  const size_t lanes = hn::Lanes(d);
  uint32_t* words = engine.words;
  // The state is a ring. With its new first vector repeated after the end, loads can wrap around.
  const Words first = successors(words, words + kFarOffset);
  hn::StoreU(first, d, words);
  hn::StoreU(first, d, words + Mt19937::kWords);
  size_t i = lanes;
  for (; i + kFarOffset < Mt19937::kWords; i += lanes) {
    hn::StoreU(successors(words + i, words + i + kFarOffset), d, words + i);
  }
  for (; i < Mt19937::kWords; i += lanes) {
    hn::StoreU(successors(words + i, words + (i + kFarOffset - Mt19937::kWords)), d, words + i);
  }
  engine.position = 0;
}

void fill_words_impl(Mt19937& engine, uint32_t* out, size_t count) {
  const Tag d;
  const size_t lanes = hn::Lanes(d);
  while (count > 0) {
    if (engine.position == Mt19937::kWords) twist_impl(engine);
    const size_t run = std::min(count, Mt19937::kWords - engine.position);
    const uint32_t* words = engine.words + engine.position;
    size_t i = 0;
    for (; i + lanes <= run; i += lanes) hn::StoreU(tempered(hn::LoadU(d, words + i)), d, out + i);
    if (i < run) hn::StoreN(tempered(hn::LoadU(d, words + i)), d, out + i, run - i);
    engine.position += run;
    out += run;
    count -= run;
  }
}

}  // namespace
}  // namespace at::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::cpu {

HWY_EXPORT(twist_impl);
HWY_EXPORT(fill_words_impl);

void twist(Mt19937& engine) { HWY_DYNAMIC_DISPATCH(twist_impl)(engine); }

void fill_words(Mt19937& engine, uint32_t* out, size_t count) {
  HWY_DYNAMIC_DISPATCH(fill_words_impl)(engine, out, count);
}

}  // namespace at::cpu
#endif
