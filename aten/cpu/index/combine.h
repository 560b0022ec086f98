// What a scatter does with an element of the table and a value that is sent to it.
#pragma once

#include <cstdint>
#include <tuple>  // For the kernels' declarations, which include this file.

namespace at::cpu {

enum class Combine : uint8_t { kAssign, kAdd, kMultiply, kMax, kMin };

}  // namespace at::cpu
