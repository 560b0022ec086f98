// The passes over index tensors that come before any slice is moved.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/index/index_arithmetic.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include <algorithm>
#include <mutex>

#include "aten/cpu/loop/map-inl.h"
#include "aten/generated/index_simd.h"
#include "aten/parallel/parallel.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {

std::tuple<int64_t, int64_t> HWY_NAMESPACE::index_range(const Array& index) {
  const int64_t* const data = index.as<int64_t>();
  int64_t least = data[0];
  int64_t greatest = data[0];
  std::mutex mutex;
  parallel_for(0, index.numel, 2 * at::internal::GRAIN_SIZE, [&](int64_t i, int64_t end) HWY_ATTR {
    const hn::ScalableTag<int64_t> d;
    const auto lanes = static_cast<int64_t>(hn::Lanes(d));
    const auto first = hn::Set(d, data[0]);
    auto low = first;
    auto high = first;
    for (; i + lanes <= end; i += lanes) {
      low = hn::Min(low, hn::LoadU(d, data + i));
      high = hn::Max(high, hn::LoadU(d, data + i));
    }
    const auto tail = hn::LoadNOr(first, d, data + i, end - i);
    const std::lock_guard lock(mutex);
    least = std::min(least, hn::ReduceMin(d, hn::Min(low, tail)));
    greatest = std::max(greatest, hn::ReduceMax(d, hn::Max(high, tail)));
  });
  return {least, greatest};
}

void HWY_NAMESPACE::fold_index(const Array& out, const Array& rows, const Array& index,
                               int64_t size) {
  map_as<int64_t>(
      out,
      [](auto, auto row, auto i, auto count) HWY_ATTR {
        return hn::Add(hn::Mul(row, count), hn::IfNegativeThenElse(i, hn::Add(i, count), i));
      },
      rows, index, Scalar(size));
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
