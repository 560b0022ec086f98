#include "tools/lifetime/exercise.h"

namespace {

// Constructed before Taper's first use, so destroyed after anything that this use creates.
struct UsesTaperLast {
  ~UsesTaperLast() { exercise_taper("exit"); }
} const g_last;

struct UsesTaperFirst {
  UsesTaperFirst() { exercise_taper("start"); }
} const g_first;

}  // namespace
