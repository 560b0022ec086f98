#include "aten/tests/runner/elements.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace at::cases {
namespace {

using c10::detail::convert_element;
using c10::detail::visit_type;

template <typename Wide>
Elements narrow(const std::vector<Wide>& values, ScalarType dtype) {
  Elements elements{dtype, std::string(values.size() * c10::elementSize(dtype), '\0')};
  visit_type(dtype, [&]<typename T>() {
    char* next = elements.bytes.data();
    for (const Wide value : values) {
      const T element = convert_element<T>(value);
      std::memcpy(next, &element, sizeof(T));
      next += sizeof(T);
    }
  });
  return elements;
}

template <typename Wide>
std::vector<Wide> widen(const Elements& elements) {
  std::vector<Wide> values(elements.size());
  visit_type(elements.dtype, [&]<typename T>() {
    // A bool is read as a byte, so that one that is neither 0 nor 1 shows.
    using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
    for (size_t i = 0; i < values.size(); ++i) {
      Stored element;
      std::memcpy(static_cast<void*>(&element), &elements.bytes[i * sizeof(T)], sizeof(T));
      values[i] = convert_element<Wide>(element);
    }
  });
  return values;
}

}  // namespace

Elements Elements::of(const std::vector<double>& reals, ScalarType dtype) {
  return narrow(reals, dtype);
}

Elements Elements::of(const std::vector<int64_t>& integers, ScalarType dtype) {
  return narrow(integers, dtype);
}

std::vector<double> Elements::reals() const { return widen<double>(*this); }
std::vector<int64_t> Elements::integers() const { return widen<int64_t>(*this); }

int64_t product(const Sizes& sizes) {
  int64_t count = 1;
  for (const int64_t size : sizes) count *= size;
  return count;
}

Sizes contiguous_strides(const Sizes& sizes) {
  Sizes strides(sizes.size(), 1);
  for (size_t dim = sizes.size(); dim > 1; --dim) {
    strides[dim - 2] = strides[dim - 1] * std::max<int64_t>(sizes[dim - 1], 1);
  }
  return strides;
}

Sizes positions(const Sizes& sizes, const Sizes& strides, int64_t offset) {
  Sizes all(product(sizes), offset);
  if (all.empty()) return all;
  int64_t inner = 1;
  for (size_t dim = sizes.size(); dim-- > 0;) {
    for (int64_t i = inner; i < inner * sizes[dim]; ++i) all[i] = all[i - inner] + strides[dim];
    inner *= sizes[dim];
  }
  return all;
}

Elements gather(ScalarType dtype, const void* data, const Sizes& positions) {
  Elements elements{dtype, std::string(positions.size() * c10::elementSize(dtype), '\0')};
  visit_type(dtype, [&]<typename T>() {
    for (size_t i = 0; i < positions.size(); ++i) {
      std::memcpy(&elements.bytes[i * sizeof(T)],
                  static_cast<const char*>(data) + positions[i] * sizeof(T), sizeof(T));
    }
  });
  return elements;
}

std::string to_text(const Sizes& sizes) {
  return absl::StrCat("[", absl::StrJoin(sizes, ", "), "]");
}

std::string to_text(const Elements& elements, int64_t limit) {
  const Elements head{elements.dtype,
                      elements.bytes.substr(0, limit * c10::elementSize(elements.dtype))};
  return absl::StrCat(
      "[",
      head.is_real() ? absl::StrJoin(head.reals(), ", ") : absl::StrJoin(head.integers(), ", "),
      elements.size() > limit ? ", ...]" : "]");
}

}  // namespace at::cases
