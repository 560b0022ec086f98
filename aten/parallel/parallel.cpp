#include "aten/parallel/parallel.h"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

#include "c10/error.h"

namespace at {
namespace {

// 0 means that OpenMP decides.
constinit std::atomic<int> g_num_threads{0};
constinit std::atomic<int> g_num_interop_threads{0};
// libgomp's threads do not survive a fork, and it would wait for them for ever.
constinit std::atomic<bool> g_is_forked_child{false};

constexpr int kOutsideRegion = -1;
constinit thread_local int t_thread_index = kOutsideRegion;

// Unwinds the members of a team that lost one.
struct TeamAbandoned {};

void watch_for_forks() {
  [[maybe_unused]] static const int status =
      pthread_atfork(nullptr, nullptr, [] { g_is_forked_child = true; });
}

void relax_cpu() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

}  // namespace

// OpenMP's barrier would wait for ever for a member that has thrown.
class detail::Barrier {
 public:
  void wait(int members) {
    constexpr int kSpinsBeforeYielding = 2000;
    const uint32_t round = round_.load(std::memory_order_relaxed);
    if (arrived_.fetch_add(1, std::memory_order_acq_rel) == members - 1) {
      arrived_.store(0, std::memory_order_relaxed);
      round_.store(round + 1, std::memory_order_release);
      return;
    }
    for (int spins = 0; round_.load(std::memory_order_acquire) == round;) {
      if (is_abandoned_.load(std::memory_order_relaxed)) throw TeamAbandoned();
      if (spins < kSpinsBeforeYielding) {
        ++spins;
        relax_cpu();
      } else {
        std::this_thread::yield();
      }
    }
  }

  // True for the first caller.
  bool abandon() { return !is_abandoned_.exchange(true); }

 private:
  std::atomic<int> arrived_{0};
  std::atomic<uint32_t> round_{0};
  std::atomic<bool> is_abandoned_{false};
};

void set_num_threads(int count) {
  TORCH_CHECK(count > 0, "set_num_threads: expected a positive number of threads, got ", count);
  g_num_threads = count;
}

int get_num_threads() {
  const int count = g_num_threads.load(std::memory_order_relaxed);
  return count > 0 ? count : omp_get_max_threads();
}

int get_thread_num() { return std::max(t_thread_index, 0); }

bool in_parallel_region() { return t_thread_index != kOutsideRegion; }

void set_num_interop_threads(int count) {
  TORCH_CHECK(count > 0, "set_num_interop_threads: expected a positive number, got ", count);
  g_num_interop_threads = count;
}

int get_num_interop_threads() {
  const int count = g_num_interop_threads;
  return count > 0 ? count : omp_get_num_procs();
}

void detail::Team::barrier() const {
  if (size_ > 1) barrier_->wait(size_);
}

void detail::parallel_team(int max_threads, c10::function_ref<void(const Team&)> body) {
  const bool is_serial = max_threads <= 1 || in_parallel_region() || g_is_forked_child;
  const int threads = is_serial ? 1 : std::min(max_threads, get_num_threads());
  if (threads == 1) return body(Team(0, 1, nullptr));

  watch_for_forks();
  Barrier barrier;
  std::exception_ptr first_error;
#pragma omp parallel num_threads(threads)
  {
    t_thread_index = omp_get_thread_num();
    try {
      body(Team(t_thread_index, omp_get_num_threads(), &barrier));
    } catch (...) {
      if (barrier.abandon()) first_error = std::current_exception();
    }
    t_thread_index = kOutsideRegion;
  }
  if (first_error) std::rethrow_exception(first_error);
}

void detail::parallel_ranges(int64_t begin, int64_t end, int64_t grain_size,
                             c10::function_ref<void(int64_t, int64_t)> body) {
  const int64_t count = end - begin;
  const int64_t most_ranges = (count - 1) / std::max<int64_t>(grain_size, 1) + 1;
  const auto max_threads = static_cast<int>(std::min<int64_t>(most_ranges, get_num_threads()));
  parallel_team(max_threads, [&](const Team& team) {
    const auto start_of = [&](int64_t index) {
      return begin + count / team.size() * index + std::min(index, count % team.size());
    };
    body(start_of(team.index()), start_of(team.index() + 1));
  });
}

}  // namespace at
