#include "aten/cpu/gemm/lookahead.h"

#include <algorithm>
#include <cstdint>

#include "aten/cpu/gemm/kernels.h"
#include "aten/cpu/gemm/product.h"
#include "aten/cpu/gemm/sizes.h"

namespace at::cpu::detail {

template <typename T>
int64_t Lookahead<T>::Queue::tiles() const {
  return divide_up(rest.runs, runs_per_tile);
}

template <typename T>
Prefetches Lookahead<T>::Queue::pop() {
  const Prefetches prefetches{reinterpret_cast<const char*>(rest.data), offsets};
  rest.data += runs_per_tile * rest.stride;
  rest.runs -= runs_per_tile;
  return prefetches;
}

template <typename T>
auto Lookahead<T>::make_queue(Region<T> region, int64_t depth, int32_t* offsets) -> Queue {
  if (region.runs == 0) return {};
  constexpr int64_t kBytes = sizeof(T);
  const int64_t lines = divide_up(region.length * kBytes, kCacheLineBytes);
  const int64_t runs = std::clamp<int64_t>(depth / (2 * lines), 1, kTileRows);
  const int64_t terms = divide_up(depth, runs);
  const int64_t step = divide_up(region.length * kBytes, terms);
  int32_t* offset = offsets + depth;
  for (int64_t run = 0; run < runs; ++run) {
    for (int64_t i = 0; i < terms && offset != offsets; ++i) {
      // An offset that wraps only wastes a prefetch.
      *--offset = static_cast<int32_t>((run * region.stride * kBytes) + (i * step));
    }
  }
  return {region, runs, offsets};
}

template <typename T>
Lookahead<T>::Lookahead(const Product<T>& block, int64_t tiles_per_strip, Region<T> next_to_pack)
    : tables_(4 * block.k), a_runs_(block.a.col_stride == 1 ? kTileRows : 0) {
  const int64_t depth = block.k;
  int32_t* table = tables_.data();
  a_ = make_queue({block.a.data, a_runs_, depth, block.a.row_stride}, depth, table);
  c_ = make_queue({block.c.data, kTileRows, block.n, block.c.row_stride}, depth, table + depth);
  next_to_pack_ = make_queue(next_to_pack, depth, table + (2 * depth));
  std::fill_n(table + (3 * depth), depth, 0);
  idle_ = {reinterpret_cast<const char*>(table), table + (3 * depth)};
  const int64_t spare_tiles = (block.m / kTileRows) * (tiles_per_strip - a_.tiles() - c_.tiles());
  tiles_to_idle_ = spare_tiles - next_to_pack_.tiles();
}

template <typename T>
void Lookahead<T>::start_strip(const Product<T>& p, int64_t row) {
  a_.rest.data = p.a.from(row + kTileRows, 0).data;
  a_.rest.runs = a_runs_;
  c_.rest.data = p.c.from(row + kTileRows, 0).data;
  c_.rest.runs = kTileRows;
}

template <typename T>
Prefetches Lookahead<T>::next_tile() {
  if (a_.rest.runs > 0) return a_.pop();
  if (c_.rest.runs > 0) return c_.pop();
  if (--tiles_to_idle_ < 0 && next_to_pack_.rest.runs > 0) return next_to_pack_.pop();
  return idle_;
}

template class Lookahead<float>;
template class Lookahead<double>;

}  // namespace at::cpu::detail
