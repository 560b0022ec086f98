#include "c10/grad_mode.h"

namespace c10::detail {

constinit thread_local uint32_t t_modes = 0;

}  // namespace c10::detail
