#include "c10/intrusive_ptr.h"

#include <bit>

namespace c10 {
namespace {

// Deeper objects wait for the deletion at this depth to finish, so that dropping a graph of a
// million nodes cannot overflow the stack.
constexpr int kDeepestDeletion = 48;

struct Deletions {
  int depth = 0;
  const intrusive_ptr_target* waiting = nullptr;
};

constinit thread_local Deletions t_deletions;

}  // namespace

intrusive_ptr_target::~intrusive_ptr_target() = default;

void intrusive_ptr_target::release() const noexcept {
  // Apart, so that a release which deletes nothing saves no registers.
  const auto destroy = [](const intrusive_ptr_target* doomed) C10_NOINLINE {
    Deletions& deletions = t_deletions;
    if (C10_UNLIKELY(deletions.depth == kDeepestDeletion)) {
      doomed->count_.store(std::bit_cast<uintptr_t>(deletions.waiting), std::memory_order_relaxed);
      deletions.waiting = doomed;
      return;
    }
    ++deletions.depth;
    while (doomed != nullptr) {
      // A destructor may take a passing reference to its own object. That must not delete it again.
      doomed->count_.store(1, std::memory_order_relaxed);
      delete doomed;
      doomed = deletions.waiting;
      if (doomed != nullptr) {
        deletions.waiting = std::bit_cast<const intrusive_ptr_target*>(doomed->count_.load());
      }
    }
    --deletions.depth;
  };
  // A sole owner cannot race with anyone, and skips the locked instruction.
  if (count_.load(std::memory_order_acquire) == 1 ||
      count_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    destroy(this);
  }
}

}  // namespace c10
