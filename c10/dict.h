// A typed handle to a dictionary of IValues, which keeps the order of insertion. Copies share it;
// copy() makes a new one. A key is a number, a string, a device, or a tensor by identity.
//
//   c10::Dict<std::string, int64_t> counts;
//   counts.insert("cats", 3);
#pragma once

#include <cstddef>
#include <iterator>
#include <list>
#include <memory>
#include <unordered_map>
#include <utility>

#include "c10/list.h"

namespace c10 {
namespace detail {

class DictImpl final : public intrusive_ptr_target {
 public:
  using Entries = std::list<std::pair<const IValue, IValue>>;
  using Position = Entries::iterator;

  DictImpl(TypePtr key, TypePtr value);
  ~DictImpl() override;

  size_t size() const { return entries_.size(); }
  Position begin() { return entries_.begin(); }
  Position end() { return entries_.end(); }
  Position find(const IValue& key);
  // Throws std::out_of_range if the key is absent.
  const IValue& at(const IValue& key);
  // Leaves an existing entry as it is.
  std::pair<Position, bool> insert(const IValue& key, const IValue& value);
  void erase(Position position);
  void clear();

  const TypePtr key_type;
  const TypePtr value_type;

 private:
  struct Index;

  Entries entries_;
  std::unique_ptr<Index> index_;
};

// An iterator that is also the entry that it points to.
template <typename Key, typename Value>
class DictEntry {
 public:
  using iterator_category = std::forward_iterator_tag;
  using value_type = DictEntry;
  using difference_type = ptrdiff_t;
  using reference = const DictEntry&;
  using pointer = const DictEntry*;

  DictEntry() = default;
  explicit DictEntry(DictImpl::Position position) : position_(position) {}

  decltype(auto) key() const { return read<Key>(position_->first); }
  decltype(auto) value() const { return read<Value>(position_->second); }
  void setValue(const Value& value) const { position_->second = value; }
  DictImpl::Position position() const { return position_; }

  reference operator*() const { return *this; }
  pointer operator->() const { return this; }
  DictEntry& operator++() {
    ++position_;
    return *this;
  }
  DictEntry operator++(int) { return DictEntry(position_++); }
  bool operator==(const DictEntry& other) const = default;

 private:
  // By reference where possible: programs keep the result of `key().toStringRef()`.
  template <typename T>
  static decltype(auto) read(const IValue& item) {
    if constexpr (std::is_same_v<T, IValue>) {
      return (item);
    } else {
      return item.to<T>();
    }
  }

  DictImpl::Position position_;
};

}  // namespace detail

template <typename Key, typename Value>
class Dict {
 public:
  using key_type = Key;
  using mapped_type = Value;
  using size_type = size_t;
  using iterator = detail::DictEntry<Key, Value>;

  explicit Dict() : Dict(getTypePtr<Key>(), getTypePtr<Value>()) {}
  explicit Dict(TypePtr key, TypePtr value)
      : impl_(make_intrusive<detail::DictImpl>(std::move(key), std::move(value))) {}
  explicit Dict(const std::unordered_map<Key, Value>& map) : Dict() {
    for (const auto& [key, value] : map) insert(key, value);
  }
  // No move: a handle is never null.
  Dict(const Dict&) = default;
  Dict& operator=(const Dict&) = default;

  size_t size() const { return impl_->size(); }
  bool empty() const { return size() == 0; }
  iterator begin() const { return iterator(impl_->begin()); }
  iterator end() const { return iterator(impl_->end()); }

  iterator find(const Key& key) const { return iterator(impl_->find(key)); }
  bool contains(const Key& key) const { return find(key) != end(); }
  Value at(const Key& key) const { return impl_->at(key).template to<Value>(); }

  std::pair<iterator, bool> insert(const Key& key, const Value& value) const {
    const auto [position, is_new] = impl_->insert(key, value);
    return {iterator(position), is_new};
  }
  std::pair<iterator, bool> insert_or_assign(const Key& key, const Value& value) const {
    const std::pair<iterator, bool> result = insert(key, value);
    if (!result.second) result.first.setValue(value);
    return result;
  }
  void erase(iterator entry) const { impl_->erase(entry.position()); }
  size_t erase(const Key& key) const {
    const iterator entry = find(key);
    if (entry == end()) return 0;
    erase(entry);
    return 1;
  }
  void clear() const { impl_->clear(); }
  // Entries never move, so there is nothing to reserve.
  void reserve(size_t /*count*/) const {}

  Dict copy() const {
    Dict result(keyType(), valueType());
    for (const auto& [key, value] : *impl_) result.impl_->insert(key, value);
    return result;
  }

  TypePtr keyType() const { return impl_->key_type; }
  TypePtr valueType() const { return impl_->value_type; }
  bool is(const Dict& other) const { return impl_ == other.impl_; }
  bool operator==(const Dict& other) const { return IValue(*this) == IValue(other); }

 private:
  friend class IValue;

  explicit Dict(intrusive_ptr<detail::DictImpl> impl) : impl_(std::move(impl)) {}

  intrusive_ptr<detail::DictImpl> impl_;
};

namespace impl {
using GenericDict = Dict<IValue, IValue>;
}  // namespace impl

}  // namespace c10
