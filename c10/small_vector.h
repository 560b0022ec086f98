// A vector that keeps its first N elements inside itself, so that short lists cost no allocation.
//
//   SmallVector<int64_t, 6> sizes{2, 3};
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

#include "c10/macros.h"
#include "c10/memory_pool.h"

namespace c10 {

template <typename T, size_t N>
class SmallVector {
  static_assert(N > 0 && std::is_nothrow_move_constructible_v<T>);

 public:
  using value_type = T;
  using size_type = size_t;
  using iterator = T*;
  using const_iterator = const T*;

  SmallVector() noexcept {}  // NOLINT(modernize-use-equals-default): that would zero the bytes.
  explicit SmallVector(size_t count) : SmallVector() { resize(count); }
  SmallVector(size_t count, const T& value) : SmallVector() { resize(count, value); }
  SmallVector(std::initializer_list<T> items) : SmallVector(items.begin(), items.end()) {}
  SmallVector(const SmallVector& other) : SmallVector(other.begin(), other.end()) {}
  SmallVector(SmallVector&& other) noexcept { take(other); }

  template <std::forward_iterator Iterator>
  SmallVector(Iterator first, Iterator last) : SmallVector() {
    append(first, last);
  }

  template <typename Range>
    requires std::is_same_v<typename Range::value_type, T>
  explicit SmallVector(const Range& items) : SmallVector(items.begin(), items.end()) {}

  ~SmallVector() { release(); }

  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) *this = SmallVector(other);
    return *this;
  }

  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this == &other) return *this;
    release();
    take(other);
    return *this;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t index) { return data_[index]; }
  const T& operator[](size_t index) const { return data_[index]; }
  T& front() { return data_[0]; }
  const T& front() const { return data_[0]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }

  void reserve(size_t capacity) {
    if (C10_UNLIKELY(capacity > capacity_)) grow(capacity);
  }

  // `value` must not lie in this vector.
  void resize(size_t count, const T& value = T()) {
    reserve(count);
    while (size_ > count) pop_back();
    for (; size_ < count; ++size_) ::new (end()) T(value);
  }

  void clear() {
    std::destroy(begin(), end());
    size_ = 0;
  }

  // By value, because growing would invalidate a reference to an element.
  void push_back(T value) {
    reserve(size_ + 1);
    ::new (end()) T(std::move(value));
    ++size_;
  }

  template <typename... Args>
  T& emplace_back(Args&&... args) {
    push_back(T(std::forward<Args>(args)...));
    return back();
  }

  void pop_back() { std::destroy_at(data_ + --size_); }

  // The range must not lie in this vector.
  template <std::forward_iterator Iterator>
  void append(Iterator first, Iterator last) {
    reserve(size_ + static_cast<size_t>(std::distance(first, last)));
    for (; first != last; ++first, ++size_) ::new (end()) T(*first);
  }

  T* insert(const T* position, T value) {
    const ptrdiff_t index = position - data_;
    push_back(std::move(value));
    for (T* item = end() - 1; item > data_ + index; --item) std::swap(item[0], item[-1]);
    return data_ + index;
  }

  T* erase(const T* position) {
    T* const hole = data_ + (position - data_);
    for (T* item = hole; item + 1 < end(); ++item) item[0] = std::move(item[1]);
    pop_back();
    return hole;
  }

  bool operator==(const SmallVector& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }

 private:
  T* local() { return reinterpret_cast<T*>(local_); }

  void release() noexcept {
    std::destroy(begin(), end());
    if (capacity_ > N) detail::deallocate(data_, capacity_ * sizeof(T));
  }

  void take(SmallVector& other) noexcept {
    size_ = other.size_;
    capacity_ = other.capacity_;
    if (capacity_ > N) {
      data_ = std::exchange(other.data_, other.local());
      other.size_ = 0;
      other.capacity_ = N;
    } else {
      data_ = local();
      for (size_t i = 0; i < size_; ++i) ::new (data_ + i) T(std::move(other[i]));
      other.clear();
    }
  }

  C10_NOINLINE void grow(size_t wanted) {
    const size_t capacity = std::max(wanted, 2 * capacity_);
    const size_t bytes = capacity > SIZE_MAX / sizeof(T) ? SIZE_MAX : capacity * sizeof(T);
    T* const grown = static_cast<T*>(detail::allocate(bytes));
    std::uninitialized_move(begin(), end(), grown);
    release();
    data_ = grown;
    capacity_ = capacity;
  }

  T* data_ = local();
  size_t size_ = 0;
  size_t capacity_ = N;
  alignas(T) std::byte local_[N * sizeof(T)];
};

// Sizes or strides.
using DimVector = SmallVector<int64_t, 6>;

}  // namespace c10
