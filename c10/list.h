// A typed handle to a list of IValues. Copies share the list; copy() makes a new one. An index out
// of range throws std::out_of_range, as in libtorch.
//
//   c10::List<int64_t> sizes({2, 3});
#pragma once

#include <compare>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <utility>
#include <vector>

#include "c10/ivalue.h"

namespace c10 {

// The Type of the IValue that a T makes. c10/ivalue_cast.h defines it.
template <typename T>
TypePtr getTypePtr();

namespace detail {

class ListImpl final : public intrusive_ptr_target {
 public:
  explicit ListImpl(TypePtr type) : element_type(std::move(type)) {}
  ~ListImpl() override;

  std::vector<IValue> items;
  TypePtr element_type;
};

// Reads and writes one element as a T.
template <typename T>
class ListElement {
 public:
  explicit ListElement(IValue& item) : item_(&item) {}
  ListElement(const ListElement&) = default;

  operator T() const { return item_->to<T>(); }
  const IValue& get() const { return *item_; }

  // NOLINTBEGIN(bugprone-unhandled-self-assignment): these assign the element, not the reference.
  const ListElement& operator=(const T& value) const {
    *item_ = value;
    return *this;
  }
  const ListElement& operator=(const ListElement& other) const { return *this = T(other); }
  // NOLINTEND(bugprone-unhandled-self-assignment)

  bool operator==(const T& value) const { return *item_ == IValue(value); }
  friend void swap(ListElement a, ListElement b) noexcept { a.item_->swap(*b.item_); }

 private:
  IValue* item_;
};

template <typename T>
class ListIterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = T;
  using difference_type = ptrdiff_t;
  using reference = ListElement<T>;
  using pointer = void;

  ListIterator() = default;
  explicit ListIterator(IValue* item) : item_(item) {}

  reference operator*() const { return reference(*item_); }
  reference operator[](ptrdiff_t offset) const { return *(*this + offset); }
  ListIterator& operator+=(ptrdiff_t offset) { return *this = *this + offset; }
  ListIterator& operator-=(ptrdiff_t offset) { return *this += -offset; }
  ListIterator& operator++() { return *this += 1; }
  ListIterator& operator--() { return *this -= 1; }
  ListIterator operator++(int) { return ListIterator(item_++); }
  ListIterator operator--(int) { return ListIterator(item_--); }
  ListIterator operator+(ptrdiff_t offset) const { return ListIterator(item_ + offset); }
  ListIterator operator-(ptrdiff_t offset) const { return ListIterator(item_ - offset); }
  ptrdiff_t operator-(ListIterator other) const { return item_ - other.item_; }
  auto operator<=>(const ListIterator& other) const = default;

 private:
  IValue* item_ = nullptr;
};

}  // namespace detail

template <typename T>
class List {
 public:
  using value_type = T;
  using size_type = size_t;
  using iterator = detail::ListIterator<T>;
  using const_iterator = iterator;

  explicit List() : List(getTypePtr<T>()) {}
  explicit List(TypePtr element_type)
      : impl_(make_intrusive<detail::ListImpl>(std::move(element_type))) {}
  List(std::initializer_list<T> items) : List(ArrayRef<T>(items)) {}
  explicit List(ArrayRef<T> items) : List() { elements().assign(items.begin(), items.end()); }
  template <typename Allocator>
  explicit List(const std::vector<T, Allocator>& items) : List() {
    for (const T& item : items) push_back(item);
  }
  // No move: a handle is never null.
  List(const List&) = default;
  List& operator=(const List&) = default;

  size_t size() const { return elements().size(); }
  bool empty() const { return elements().empty(); }
  iterator begin() const { return iterator(elements().data()); }
  iterator end() const { return begin() + size(); }

  T get(size_t index) const { return elements().at(index).template to<T>(); }
  T extract(size_t index) const { return get(index); }
  void set(size_t index, const T& value) const { elements().at(index) = value; }
  detail::ListElement<T> operator[](size_t index) {
    return detail::ListElement<T>(elements().at(index));
  }
  T operator[](size_t index) const { return get(index); }

  void reserve(size_t capacity) const { elements().reserve(capacity); }
  void resize(size_t count, const T& value = T()) const { elements().resize(count, value); }
  void clear() const { elements().clear(); }
  void push_back(const T& value) const { elements().emplace_back(value); }
  template <typename... Args>
  void emplace_back(Args&&... args) const {
    push_back(T(std::forward<Args>(args)...));
  }
  void pop_back() const {
    TORCH_CHECK_INDEX(!empty(), "List::pop_back: the list is empty");
    elements().pop_back();
  }
  void append(const List& other) const {
    for (size_t i = 0, count = other.size(); i < count; ++i) {
      elements().push_back(other.elements()[i]);
    }
  }
  iterator insert(iterator position, const T& value) const {
    const ptrdiff_t index = position - begin();
    elements().emplace(elements().begin() + index, value);
    return begin() + index;
  }
  iterator erase(iterator first, iterator last) const {
    elements().erase(elements().begin() + (first - begin()), elements().begin() + (last - begin()));
    return first;
  }
  iterator erase(iterator position) const { return erase(position, position + 1); }

  List copy() const {
    List result(elementType());
    result.elements() = elements();
    return result;
  }

  std::vector<T> vec() const {
    std::vector<T> items;
    items.reserve(size());
    for (const IValue& item : elements()) items.push_back(item.to<T>());
    return items;
  }

  TypePtr elementType() const { return impl_->element_type; }
  size_t use_count() const { return impl_.use_count(); }
  bool is(const List& other) const { return impl_ == other.impl_; }
  bool operator==(const List& other) const { return IValue(*this) == IValue(other); }

 private:
  friend class IValue;

  explicit List(intrusive_ptr<detail::ListImpl> impl) : impl_(std::move(impl)) {}

  std::vector<IValue>& elements() const { return impl_->items; }

  intrusive_ptr<detail::ListImpl> impl_;
};

namespace impl {
using GenericList = List<IValue>;
}  // namespace impl

}  // namespace c10
