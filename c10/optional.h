// The old spellings of std::optional, which programs still use.
#pragma once

#include <optional>

#include "c10/macros.h"

namespace c10 {

using std::make_optional;
using std::nullopt;
using std::nullopt_t;
using std::optional;

}  // namespace c10
