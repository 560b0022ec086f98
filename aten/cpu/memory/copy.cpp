#include <algorithm>

#include "aten/cpu/loop/transfer.h"
#include "aten/generated/memory_kernels.h"
#include "aten/parallel/parallel.h"

namespace at {

void cpu::copy_elements(const Array& out, const Array& source) {
  constexpr int64_t kGrain = at::internal::GRAIN_SIZE;
  if (out.numel == 0) return;
  if (out.is_contiguous && source.is_contiguous &&
      (source.numel == out.numel || source.numel == 1)) {
    const int64_t step = source.numel == 1 ? 0 : 1;
    return parallel_for(0, out.numel, kGrain, [&](int64_t begin, int64_t end) {
      transfer({out.as<char>() + begin * out.itemsize(), 0, 1, out.dtype},
               {source.as<char>() + begin * step * source.itemsize(), 0, step, source.dtype},
               {1, end - begin});
    });
  }
  const TilePlan plan({&out, &source});
  parallel_for(
      0, plan.tile_count(), kGrain / plan.tile_size().count(), [&](int64_t begin, int64_t end) {
        plan.visit(begin, end,
                   [](const Tile* tiles, TileSize size) { transfer(tiles[0], tiles[1], size); });
      });
}

void cpu::fill_elements(const Array& out, const Scalar& value) {
  c10::detail::visit_type(out.dtype, [&]<typename T>() {
    T element = value.wrap_to<T>();
    copy_elements(out, {&element, {}, {}, 1, out.dtype, true});
  });
}

Scalar cpu::first_element(const Array& self) {
  return c10::detail::visit_type(self.dtype, [&]<typename T>() { return Scalar(*self.as<T>()); });
}

}  // namespace at
