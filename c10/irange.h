// The integers of a half-open range, in the type of its end. A range that ends before it begins is
// empty.
//
//   for (const auto i : c10::irange(3)) use(i);  // 0, 1, 2
#pragma once

#include <algorithm>
#include <concepts>
#include <ranges>

namespace c10 {

template <std::integral Begin, std::integral End>
constexpr auto irange(Begin begin, End end) {
  const auto first = static_cast<End>(begin);
  return std::views::iota(first, std::max(first, end));
}

template <std::integral End>
constexpr auto irange(End end) {
  return irange(End{0}, end);
}

}  // namespace c10
