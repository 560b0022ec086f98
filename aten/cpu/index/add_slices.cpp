// Adding slices to the rows of a table: the gradient of every kind of indexing.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/index/add_slices.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/index/slice_loops.h"
#include "aten/generated/index_simd.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {
namespace HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Pick i adds alpha * weights[i] * (slice sources[i] of the values). Either list may be null.
template <typename T>
struct Terms {
  T alpha;
  const int64_t* sources;
  const T* weights;

  int64_t source(int64_t position) const {
    return sources != nullptr ? sources[position] : position;
  }
  T scale(int64_t position) const { return weights != nullptr ? alpha * weights[position] : alpha; }
};

// An expanded gradient, such as that of sum(), has one value for the whole run.
enum class Run : bool { kDense, kRepeated };
enum class Row : bool { kWritten, kFresh };

template <Run kRun, Row kRow, class D, typename T>
HWY_INLINE void add_vector(D d, T* row, const T* values, int64_t at, T scale) {
  const auto value = kRun == Run::kDense ? hn::LoadU(d, values + at) : hn::Set(d, *values);
  const auto old = kRow == Row::kFresh ? hn::Zero(d) : hn::LoadU(d, row + at);
  hn::StoreU(hn::MulAdd(hn::Set(d, scale), value, old), d, row + at);
}

// The tail goes in ever smaller whole vectors. A masked store cannot be forwarded to the next load
// of its row, which would stall on every repeat of a hot row.
template <Run kRun, Row kRow, size_t kLanes, typename T>
HWY_INLINE void add_tail(T* row, const T* values, int64_t at, int64_t width, T scale) {
  if constexpr (kLanes > 0) {
    if ((width & kLanes) != 0) {
      add_vector<kRun, kRow>(hn::CappedTag<T, kLanes>(), row, values, at, scale);
      at += kLanes;
    }
    add_tail<kRun, kRow, kLanes / 2>(row, values, at, width, scale);
  }
}

template <Run kRun, Row kRow, typename T>
HWY_INLINE void add_run(T* row, const T* values, int64_t width, T scale) {
  // Every target has at least 128 bits, whatever the most that it may have.
  constexpr int64_t kLanes = (HWY_HAVE_SCALABLE ? 16 : HWY_MAX_BYTES) / sizeof(T);
  int64_t at = 0;
  for (; at + kLanes <= width; at += kLanes) {
    add_vector<kRun, kRow>(hn::CappedTag<T, kLanes>(), row, values, at, scale);
  }
  if (at < width) add_tail<kRun, kRow, kLanes / 2>(row, values, at, width, scale);
}

template <Run kRun, typename T>
void add_runs(SliceBlock block, Terms<T> terms) {
  const Axis pick = block.pick;
  const int64_t width = block.run.size;
  const Lookahead ahead(width * sizeof(T));
  const bool are_values_far = kRun == Run::kDense && block.positions != nullptr;
  const int64_t fetching_picks = block.is_far || are_values_far ? pick.size - ahead.picks() : 0;
  for (int64_t b = 0; b < block.batch.size; ++b) {
    char* const table = block.table + b * block.batch.table;
    const char* const values = block.values + b * block.batch.values;
    const int64_t* const rows = block.rows + b * block.batch.rows;
    for (int64_t i = 0; i < pick.size; ++i) {
      if (i < fetching_picks) {
        const int64_t next = i + ahead.picks();
        if (block.is_far) ahead.fetch(table + rows[next * pick.rows] * pick.table);
        if (are_values_far) ahead.fetch(values + terms.source(block.positions[next]) * pick.values);
      }
      const int64_t row = rows[i * pick.rows];
      const int64_t position = block.position(i);
      auto* const to = reinterpret_cast<T*>(table + row * pick.table);
      const auto* const from =
          reinterpret_cast<const T*>(values + terms.source(position) * pick.values);
      if (block.is_written != nullptr && block.is_written[row] == 0) {
        block.is_written[row] = 1;
        add_run<kRun, Row::kFresh>(to, from, width, terms.scale(position));
      } else {
        add_run<kRun, Row::kWritten>(to, from, width, terms.scale(position));
      }
    }
  }
}

template <typename T>
void add_as(const SlicePlan& plan, Terms<T> terms, bool clears) {
  const Axis& run = plan.run();
  const auto add = [alpha = terms.alpha](T& element, T value)
                       HWY_ATTR { element += alpha * value; };
  const bool is_plain = terms.sources == nullptr && terms.weights == nullptr;
  const Clear in_advance = clears ? Clear::kAll : Clear::kNo;
  const Clear on_the_way = clears ? Clear::kUnwritten : Clear::kNo;
  if (run.size == 1 && is_plain) {
    plan.write(in_advance, [=](const SliceBlock& block) HWY_ATTR { for_each_pick<T>(block, add); });
  } else if (has_dense_runs(run, sizeof(T))) {
    plan.write(on_the_way,
               [=](const SliceBlock& block) HWY_ATTR { add_runs<Run::kDense>(block, terms); });
  } else if (run.rows == 0 && run.table == sizeof(T) && run.values == 0) {
    plan.write(on_the_way,
               [=](const SliceBlock& block) HWY_ATTR { add_runs<Run::kRepeated>(block, terms); });
  } else {
    TORCH_INTERNAL_ASSERT(is_plain, "sources and weights need contiguous rows");
    plan.write(in_advance,
               [=](const SliceBlock& block) HWY_ATTR { for_each_element<T>(block, add); });
  }
}

}  // namespace
}  // namespace HWY_NAMESPACE

void HWY_NAMESPACE::add_slices(const Array& table, int64_t dim, const Array& rows,
                               const Array& values, double alpha, bool clears, const Array& sources,
                               const Array& weights) {
  if (rows.numel == 0 || values.numel == 0) {
    if (clears) clear_bytes(table.data, table.numel * table.itemsize());
    return;
  }
  const SlicePlan plan(table, dim, rows, values);
  if (table.dtype == kDouble) {
    add_as<double>(plan, {alpha, sources.as<int64_t>(), weights.as<double>()}, clears);
  } else {
    add_as<float>(plan, {static_cast<float>(alpha), sources.as<int64_t>(), weights.as<float>()},
                  clears);
  }
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
