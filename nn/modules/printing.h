// Helpers for `pretty_print`. They leave the stream's flags as they are.
#pragma once

namespace torch::nn::detail {

inline const char* true_or_false(bool value) { return value ? "true" : "false"; }

}  // namespace torch::nn::detail
