// Choosing between two operands by a mask.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "aten/cpu/loop/tile_plan.h"
#include "aten/cpu/loop/transfer.h"
#include "aten/parallel/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/compare/select.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/generated/compare_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE {
namespace {

// The rows of `x` and `y` are consecutive elements, or one that repeats.
template <typename Bits>
void select_tile(const Tile* tiles, TileSize size) {
  const hn::ScalableTag<Bits> d;
  const hn::Rebind<uint8_t, decltype(d)> bytes;
  const size_t lanes = hn::Lanes(d);
  const auto columns = static_cast<size_t>(size.columns);
  const bool x_repeats = tiles[2].column_stride == 0;
  const bool y_repeats = tiles[3].column_stride == 0;
  for (int64_t r = 0; r < size.rows; ++r) {
    auto* const out = static_cast<Bits*>(tiles[0].row(r));
    const auto* const mask = static_cast<const uint8_t*>(tiles[1].row(r));
    const auto* const x = static_cast<const Bits*>(tiles[2].row(r));
    const auto* const y = static_cast<const Bits*>(tiles[3].row(r));
    const auto first_x = hn::Set(d, *x);
    const auto first_y = hn::Set(d, *y);
    size_t i = 0;
    for (; i + lanes <= columns; i += lanes) {
      const auto is_false = hn::Eq(hn::PromoteTo(d, hn::LoadU(bytes, mask + i)), hn::Zero(d));
      hn::StoreU(hn::IfThenElse(is_false, y_repeats ? first_y : hn::LoadU(d, y + i),
                                x_repeats ? first_x : hn::LoadU(d, x + i)),
                 d, out + i);
    }
    for (; i < columns; ++i) out[i] = mask[i] != 0 ? x[x_repeats ? 0 : i] : y[y_repeats ? 0 : i];
  }
}

// A single number of another dtype is converted once, into `storage`.
Array in_dtype_if_single(Array operand, ScalarType dtype, uint64_t& storage) {
  if (operand.numel == 1 && operand.dtype != dtype) {
    convert(&storage, dtype, operand.data, operand.dtype, 1);
    operand.data = &storage;
    operand.dtype = dtype;
  }
  return operand;
}

// Reads the mask as bytes, where the general loop would first widen it in memory. Returns false,
// having done nothing, unless the operands lie in rows of the result's dtype.
bool try_select_in_rows(const Array& out, const Array& condition, const Array& self,
                        const Array& other) {
  constexpr int64_t kShortestRow = 16;
  if (out.numel < kShortestRow || out.itemsize() == 1) return false;
  uint64_t numbers[2] = {};
  const Array x = in_dtype_if_single(self, out.dtype, numbers[0]);
  const Array y = in_dtype_if_single(other, out.dtype, numbers[1]);
  if (x.dtype != out.dtype || y.dtype != out.dtype) return false;

  const TilePlan plan({&out, &condition, &x, &y});
  const auto step = [&](size_t operand) { return plan.first_tile(operand).column_stride; };
  if (plan.tile_size().columns < kShortestRow || step(0) != 1 || step(1) != 1 || step(2) > 1 ||
      step(3) > 1) {
    return false;
  }
  const auto select = out.itemsize() == 8   ? select_tile<uint64_t>
                      : out.itemsize() == 4 ? select_tile<uint32_t>
                                            : select_tile<uint16_t>;
  const int64_t grain = static_cast<int64_t>(Cost::kCheap) / plan.tile_size().count();
  parallel_for(0, plan.tile_count(), std::max<int64_t>(grain, 1), [&](int64_t begin, int64_t end) {
    plan.visit(begin, end, [&](const Tile* tiles, TileSize size) { select(tiles, size); });
  });
  return true;
}

}  // namespace
}  // namespace at::cpu::HWY_NAMESPACE

namespace at::cpu {

void HWY_NAMESPACE::where(const Array& out, const Array& condition, const Array& self,
                          const Array& other) {
  if (try_select_in_rows(out, condition, self, other)) return;
  const auto select = [](auto d, auto mask, auto x, auto y)
                          HWY_ATTR { return hn::IfThenElse(hn::Eq(mask, hn::Zero(d)), y, x); };
  map_numbers(out, select, condition, self, other);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
