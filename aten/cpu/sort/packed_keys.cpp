#include "aten/cpu/sort/packed_keys.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/sort/packed_keys.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "hwy/contrib/sort/vqsort-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kPackSlack>;
using Keys = hn::RebindToUnsigned<Floats>;

// Integers that order as the floats do, with both zeros equal and every NaN last.
HWY_INLINE hn::Vec<Keys> keys_of(hn::Vec<Floats> values) {
  const Keys d;
  const auto bits = hn::BitCast(hn::RebindToSigned<Keys>(), values);
  const auto magnitude = hn::BitCast(hn::RebindToSigned<Keys>(), hn::Abs(values));
  const auto ordered = hn::BitCast(d, hn::IfNegativeThenNegOrUndefIfZero(bits, magnitude));
  return hn::Or(hn::Xor(ordered, hn::Set(d, 0x80000000U)),
                hn::VecFromMask(d, hn::RebindMask(d, hn::IsNaN(values))));
}

size_t pack_floats_impl(const float* values, size_t begin, size_t end, bool descending,
                        PackedKey bound, PackedKey* out) {
  const Floats d;
  const Keys narrow;
  const hn::Repartition<uint64_t, Floats> wide;
  const hn::Repartition<PackedKey, Floats> packed;
  const size_t lanes = hn::Lanes(d);
  const auto flip = hn::Set(narrow, descending ? ~0U : 0U);
  const auto last_key = hn::Set(narrow, static_cast<uint32_t>(std::min<uint64_t>(
                                            unpack(bound) >> kFloatIndexBits, UINT32_MAX)));
  size_t kept = 0;
  const auto keep = [&](auto keys, size_t first) HWY_ATTR {
    const auto words = hn::BitCast(packed, hn::Add(hn::ShiftLeft<kFloatIndexBits>(keys),
                                                   hn::Iota(wide, kSmallestNormal + first)));
    auto is_kept = hn::Lt(words, hn::Set(packed, bound));
    if (first + lanes / 2 > end) {
      is_kept = hn::And(is_kept, hn::FirstN(packed, end - std::min(first, end)));
    }
    // Zen 4 runs CompressStore's instruction as microcode, many times slower than these two.
    hn::StoreU(hn::Compress(words, is_kept), packed, out + kept);
    kept += hn::CountTrue(packed, is_kept);
  };
  for (size_t i = begin; i < end; i += lanes) {
    const auto loaded =
        i + lanes <= end ? hn::LoadU(d, values + i) : hn::LoadN(d, values + i, end - i);
    const auto keys = hn::Xor(keys_of(loaded), flip);
    if (hn::AllTrue(narrow, hn::Gt(keys, last_key))) continue;
    keep(hn::PromoteLowerTo(wide, keys), i);
    keep(hn::PromoteUpperTo(wide, keys), i + lanes / 2);
  }
  return kept;
}

void sort_packed_impl(PackedKey* words, size_t count) {
  hn::VQSortStatic(words, count, hwy::SortAscending());
}

}  // namespace
}  // namespace at::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::cpu {

HWY_EXPORT(pack_floats_impl);
HWY_EXPORT(sort_packed_impl);

size_t pack_floats(const float* values, size_t begin, size_t end, bool descending, PackedKey bound,
                   PackedKey* out) {
  return HWY_DYNAMIC_DISPATCH(pack_floats_impl)(values, begin, end, descending, bound, out);
}

void sort_packed(PackedKey* words, size_t count) {
  HWY_DYNAMIC_DISPATCH(sort_packed_impl)(words, count);
}

}  // namespace at::cpu
#endif
