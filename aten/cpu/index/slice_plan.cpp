#include "aten/cpu/index/slice_plan.h"

#include <algorithm>
#include <cstring>

#include "aten/parallel/parallel.h"
#include "c10/memory_pool.h"

namespace at::cpu {
namespace {

using at::detail::parallel_team;
using at::detail::Team;

constexpr int64_t kBytesPerThread = 128 << 10;
// Finding a slice costs about as much as moving this many bytes.
constexpr int64_t kPickCost = 16;
constexpr int64_t kFirstLevelBytes = 16 << 10;
constexpr int64_t kSecondLevelBytes = 512 << 10;

int64_t share_start(int64_t count, int64_t thread, int64_t threads) {
  return count / threads * thread + std::min(thread, count % threads);
}

int64_t spread(const Axis& axis) { return axis.table + axis.values; }

bool continues(const Axis& inner, const Axis& outer) {
  return outer.table == inner.table * inner.size && outer.values == inner.values * inner.size &&
         outer.rows == inner.rows * inner.size;
}

// Narrows one loop of the block to a thread's share.
void take_share(SliceBlock& block, Axis& axis, const Axis& steps, const Team& team) {
  const int64_t begin = share_start(axis.size, team.index(), team.size());
  axis.size = share_start(axis.size, team.index() + 1, team.size()) - begin;
  block.advance(steps, begin);
}

// Runs the loop on the picks whose rows lie in [first, first + count). Collecting them without a
// branch, ahead of the loop, also lets the loop prefetch.
void visit_picks_of_rows(const SliceBlock& block, int64_t first, int64_t count,
                         SlicePlan::Loop loop) {
  constexpr int64_t kChunk = 1024;
  int64_t rows[kChunk];
  int64_t positions[kChunk];
  SliceBlock subset = block;
  subset.rows = rows;
  subset.pick.rows = 1;
  subset.positions = positions;
  const int64_t* const all_rows = block.rows;
  const Axis pick = block.pick;
  for (int64_t i = 0; i < pick.size;) {
    int64_t found = 0;
    for (; i < pick.size && found < kChunk; ++i) {
      const int64_t row = all_rows[i * pick.rows];
      rows[found] = row;
      positions[found] = i;
      found += static_cast<uint64_t>(row - first) < static_cast<uint64_t>(count) ? 1 : 0;
    }
    subset.pick.size = found;
    loop(subset);
  }
}

}  // namespace

void SliceBlock::advance(const Axis& axis, int64_t steps) {
  table += steps * axis.table;
  values += steps * axis.values;
  rows += steps * axis.rows;
}

void clear_bytes(void* data, int64_t count) {
  parallel_for(0, count, 2 * kBytesPerThread, [&](int64_t begin, int64_t end) {
    std::memset(static_cast<char*>(data) + begin, 0, end - begin);
  });
}

SlicePlan::SlicePlan(const Array& table, int64_t dim, const Array& rows, const Array& values)
    : row_count_(table.sizes[dim]), itemsize_(table.itemsize()) {
  const bool is_vector = rows.dim() == 1;
  const int64_t rows_dim = is_vector ? 0 : dim;
  whole_.table = table.as<char>();
  whole_.values = values.as<char>();
  whole_.rows = rows.as<int64_t>();
  whole_.pick = {rows.sizes[rows_dim], table.strides[dim] * itemsize_,
                 values.strides[dim] * itemsize_, rows.strides[rows_dim]};
  whole_.run = {1, itemsize_, itemsize_, 0};

  SmallVector<Axis, 4> axes;
  for (int64_t d = table.dim(); d-- > 0;) {
    if (d == dim || table.sizes[d] == 1) continue;
    const Axis axis{table.sizes[d], table.strides[d] * itemsize_, values.strides[d] * itemsize_,
                    is_vector ? 0 : rows.strides[d]};
    axes.insert(std::ranges::upper_bound(axes, spread(axis), {}, spread), axis);
  }
  for (const Axis& axis : axes) {
    if (!outer_.empty() && continues(outer_.back(), axis)) {
      outer_.back().size *= axis.size;
    } else {
      outer_.push_back(axis);
    }
  }
  const auto take_innermost = [&] {
    const Axis axis = outer_.front();
    outer_.erase(outer_.begin());
    return axis;
  };
  if (!outer_.empty() && spread(outer_.front()) < spread(whole_.pick)) {
    whole_.run = take_innermost();
  }
  for (const Axis& axis : outer_) batch_count_ *= axis.size;
  if (!outer_.empty()) whole_.batch = take_innermost();
  whole_.is_far = matrix_bytes() * batch_count_ > kSecondLevelBytes;
  const bool is_covered = whole_.pick.size * kCacheLine >= matrix_bytes();
  if (whole_.is_far && is_covered && whole_.batch.size > 1 && matrix_bytes() > 4 * kCacheLine &&
      matrix_bytes() < kSecondLevelBytes / 2) {
    whole_.batch_bytes_to_fetch = matrix_bytes();
  }
}

int SlicePlan::useful_threads(bool clears) const {
  const auto row_bytes = static_cast<double>(whole_.run.size * itemsize_);
  const double bytes =
      static_cast<double>(batch_count_) *
      (whole_.pick.size * (row_bytes + kPickCost) + (clears ? row_count_ * row_bytes / 2 : 0));
  if (bytes < 2 * kBytesPerThread) return 1;
  return static_cast<int>(std::min<double>(bytes / kBytesPerThread, get_num_threads()));
}

bool SlicePlan::shares_batches_evenly(int threads) const {
  return batch_count_ % threads == 0 || batch_count_ >= 4 * threads;
}

bool SlicePlan::is_stack_of_matrices() const {
  return outer_.empty() && whole_.run.table == itemsize_ &&
         whole_.pick.table == whole_.run.size * itemsize_ &&
         (batch_count_ == 1 || whole_.batch.table == matrix_bytes());
}

void SlicePlan::visit_batches(Range batches, int64_t most_at_once, Loop loop) const {
  while (batches.begin < batches.end) {
    SliceBlock block = whole_;
    const int64_t first = batches.begin % whole_.batch.size;
    block.advance(whole_.batch, first);
    int64_t rest = batches.begin / whole_.batch.size;
    for (const Axis& axis : outer_) {
      block.advance(axis, rest % axis.size);
      rest /= axis.size;
    }
    block.batch.size =
        std::min({whole_.batch.size - first, batches.end - batches.begin, most_at_once});
    loop(block);
    batches.begin += block.batch.size;
  }
}

void SlicePlan::read(Loop loop) const {
  parallel_team(useful_threads(false), [&](const Team& team) {
    if (shares_batches_evenly(team.size())) {
      return visit_batches({share_start(batch_count_, team.index(), team.size()),
                            share_start(batch_count_, team.index() + 1, team.size())},
                           batch_count_, loop);
    }
    visit_batches({0, batch_count_}, batch_count_, [&](SliceBlock block) {
      if (block.pick.size >= 4 * team.size() || block.run.size == 1) {
        take_share(block, block.pick, {0, 0, block.pick.values, block.pick.rows}, team);
      } else {
        take_share(block, block.run, whole_.run, team);
      }
      loop(block);
    });
  });
}

// Cuts the rows into ranges of equal work, judged from a sample of the picks. Any cut gives the
// same result, but an even cut of the rows would leave a few hot ones to one thread.
int64_t SlicePlan::first_owned_row(const SliceBlock& block, int thread, int threads,
                                   bool clears) const {
  if (thread == 0) return 0;
  if (thread == threads) return row_count_;
  constexpr int64_t kMostSamples = 127;
  int64_t samples[kMostSamples];
  const int64_t count = std::min(kMostSamples, block.pick.size);
  for (int64_t s = 0; s < count; ++s) {
    samples[s] = block.rows[share_start(block.pick.size, s, count) * block.pick.rows];
  }
  const double picks_per_sample = static_cast<double>(block.pick.size) / count;
  const auto work_before = [&](int64_t row) {
    const auto hits = std::count_if(samples, samples + count, [&](int64_t r) { return r < row; });
    return hits * picks_per_sample + (clears ? row / 2.0 : 0);
  };
  const double wanted = work_before(row_count_) * thread / threads;
  Range candidates{0, row_count_};
  while (candidates.begin < candidates.end) {
    const int64_t middle = candidates.begin + (candidates.end - candidates.begin) / 2;
    if (work_before(middle) < wanted) {
      candidates.begin = middle + 1;
    } else {
      candidates.end = middle;
    }
  }
  return candidates.begin;
}

void SlicePlan::write_owned_rows(SliceBlock block, Range owned, Clear clear, Loop loop) const {
  const int64_t count = owned.end - owned.begin;
  const int64_t row_bytes = block.pick.table;
  const auto clear_rows = [&](int64_t begin, int64_t end) {
    std::memset(block.table + begin * row_bytes, 0, (end - begin) * row_bytes);
  };
  const auto visit_picks = [&] {
    if (count == row_count_) return loop(block);
    visit_picks_of_rows(block, owned.begin, count, loop);
  };
  if (clear == Clear::kAll) clear_rows(owned.begin, owned.end);
  if (clear != Clear::kUnwritten) return visit_picks();

  const c10::detail::Scratch<uint8_t> is_written(row_count_);
  uint8_t* const flags = is_written.data();
  std::fill(flags + owned.begin, flags + owned.end, 0);
  block.is_written = flags;
  visit_picks();
  for (int64_t row = owned.begin; row < owned.end;) {
    const int64_t begin = std::find(flags + row, flags + owned.end, 0) - flags;
    row = std::find(flags + begin, flags + owned.end, 1) - flags;
    clear_rows(begin, row);
  }
}

void SlicePlan::write(Clear clear, Loop loop) const {
  constexpr int64_t kWideRowBytes = 128;
  const bool rows_vary_in_run = whole_.run.rows != 0;
  if (clear != Clear::kNo && (!is_stack_of_matrices() || rows_vary_in_run)) {
    clear_bytes(whole_.table, batch_count_ * row_count_ * whole_.run.size * itemsize_);
    clear = Clear::kNo;
  }
  const bool clears = clear != Clear::kNo;
  const bool is_worth_flags =
      matrix_bytes() > kSecondLevelBytes && whole_.pick.table >= kWideRowBytes;
  if (clears && !is_worth_flags) clear = Clear::kAll;

  // Sorting out narrow rows by their owners costs as much as writing them, if they are at hand.
  const bool is_quick = batch_count_ == 1 && !whole_.is_far && whole_.run.size * itemsize_ <= 8;

  parallel_team(is_quick ? 1 : useful_threads(clears), [&](const Team& team) {
    if (shares_batches_evenly(team.size())) {
      const Range batches{share_start(batch_count_, team.index(), team.size()),
                          share_start(batch_count_, team.index() + 1, team.size())};
      if (!clears) return visit_batches(batches, batch_count_, loop);
      if (clear == Clear::kUnwritten) {
        return visit_batches(batches, 1, [&](const SliceBlock& block) {
          write_owned_rows(block, {0, row_count_}, clear, loop);
        });
      }
      return visit_batches(batches, kFirstLevelBytes / matrix_bytes() + 1,
                           [&](const SliceBlock& block) {
                             std::memset(block.table, 0, block.batch.size * matrix_bytes());
                             loop(block);
                           });
    }
    visit_batches({0, batch_count_}, 1, [&](SliceBlock block) {
      if (rows_vary_in_run || (!clears && block.pick.size < team.size())) {
        take_share(block, block.run, whole_.run, team);
        if (block.run.size > 0) loop(block);
        return;
      }
      write_owned_rows(block,
                       {first_owned_row(block, team.index(), team.size(), clears),
                        first_owned_row(block, team.index() + 1, team.size(), clears)},
                       clear, loop);
    });
  });
}

}  // namespace at::cpu
