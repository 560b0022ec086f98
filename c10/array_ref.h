// A read-only view of consecutive elements. It owns nothing: use it for parameters, and call vec()
// to keep the values.
//
//   void reshape(IntArrayRef sizes);  // reshape({2, 3}), reshape(6), reshape(vector)
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <type_traits>
#include <vector>

#include "c10/error.h"

namespace c10 {

template <typename T>
class ArrayRef {
 public:
  using value_type = T;
  using size_type = size_t;
  using iterator = const T*;
  using const_iterator = const T*;
  using reverse_iterator = std::reverse_iterator<iterator>;

  constexpr ArrayRef() = default;
  constexpr ArrayRef(const T& item) : data_(&item), size_(1) {}
  constexpr ArrayRef(const T* data, size_t size) : data_(data), size_(size) {}
  constexpr ArrayRef(const std::initializer_list<T>& items)
      : ArrayRef(std::data(items), items.size()) {}

  // A template, so that the 0 in `ArrayRef(data, 0)` is a size and not a null pointer.
  template <std::convertible_to<const T*> End>
  constexpr ArrayRef(const T* begin, End end) : ArrayRef(begin, static_cast<size_t>(end - begin)) {}

  template <size_t N>
  constexpr ArrayRef(const T (&items)[N]) : ArrayRef(items, N) {}

  template <typename Container>
    requires requires(const Container& items) {
      { items.data() } -> std::same_as<const T*>;
      items.size();
    }
  constexpr ArrayRef(const Container& items) : ArrayRef(items.data(), items.size()) {}

  constexpr const T* data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr iterator begin() const { return data_; }
  constexpr iterator end() const { return data_ + size_; }
  constexpr iterator cbegin() const { return begin(); }
  constexpr iterator cend() const { return end(); }
  constexpr reverse_iterator rbegin() const { return reverse_iterator(end()); }
  constexpr reverse_iterator rend() const { return reverse_iterator(begin()); }
  constexpr const T& operator[](size_t index) const { return data_[index]; }

  const T& at(size_t index) const {
    TORCH_CHECK(index < size_, "ArrayRef: invalid index ", index, " for length ", size_);
    return data_[index];
  }
  const T& front() const { return at(0); }
  const T& back() const { return at(empty() ? 0 : size_ - 1); }

  ArrayRef slice(size_t start, size_t length) const {
    TORCH_CHECK(start <= size_ && length <= size_ - start, "ArrayRef: invalid slice of ", length,
                " from ", start, " for length ", size_);
    return ArrayRef(data_ + start, length);
  }
  ArrayRef slice(size_t start) const { return slice(start, size_ - std::min(start, size_)); }

  constexpr bool equals(ArrayRef other) const {
    if (size_ != other.size_) return false;
    // The lists are short: this loop beats the call to memcmp that std::equal makes.
    for (size_t i = 0; i < size_; ++i) {
      if (!(data_[i] == other.data_[i])) return false;
    }
    return true;
  }

  std::vector<T> vec() const { return std::vector<T>(begin(), end()); }

 private:
  const T* data_ = nullptr;
  size_t size_ = 0;
};

template <typename T>
bool operator==(ArrayRef<T> a, std::type_identity_t<ArrayRef<T>> b) {
  return a.equals(b);
}

template <typename T>
bool operator==(ArrayRef<T> a, ArrayRef<T> b) {
  return a.equals(b);
}

template <typename T>
std::ostream& operator<<(std::ostream& stream, ArrayRef<T> items) {
  stream << '[';
  for (size_t i = 0; i < items.size(); ++i) stream << (i > 0 ? ", " : "") << items[i];
  return stream << ']';
}

// An ArrayRef or nothing. `{}` and nullopt are nothing.
template <typename T>
class OptionalArrayRef {
 public:
  constexpr OptionalArrayRef() = default;
  constexpr OptionalArrayRef(std::nullopt_t /*none*/) {}
  constexpr OptionalArrayRef(const T& item) : items_(ArrayRef<T>(item)) {}
  constexpr OptionalArrayRef(const std::initializer_list<T>& items) : items_(ArrayRef<T>(items)) {}

  template <typename Items>
    requires(!std::is_convertible_v<const Items&, T> &&
             std::is_convertible_v<const Items&, ArrayRef<T>>)
  constexpr OptionalArrayRef(const Items& items) : items_(ArrayRef<T>(items)) {}

  template <typename Items>
  constexpr OptionalArrayRef(const std::optional<Items>& items) {
    if (items.has_value()) items_ = ArrayRef<T>(*items);
  }

  constexpr bool has_value() const { return items_.has_value(); }
  constexpr explicit operator bool() const { return has_value(); }
  // NOLINTBEGIN(bugprone-unchecked-optional-access): these forward std::optional's contract.
  constexpr const ArrayRef<T>& value() const { return items_.value(); }
  constexpr const ArrayRef<T>& operator*() const { return *items_; }
  constexpr const ArrayRef<T>* operator->() const { return &*items_; }
  // NOLINTEND(bugprone-unchecked-optional-access)
  constexpr ArrayRef<T> value_or(ArrayRef<T> fallback) const { return items_.value_or(fallback); }

 private:
  std::optional<ArrayRef<T>> items_;
};

using IntArrayRef = ArrayRef<int64_t>;
using OptionalIntArrayRef = OptionalArrayRef<int64_t>;

}  // namespace c10
