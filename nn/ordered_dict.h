// A map that keeps its items in the order of insertion, and finds them by key or by position.
// Inserting a key twice, or asking for one that is absent, throws c10::Error.
//
//   OrderedDict<std::string, int> sizes = {{"in", 3}, {"out", 2}};
//   for (const auto& item : sizes) std::cout << item.key() << item.value();
#pragma once

#include <initializer_list>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "c10/error.h"

namespace torch {

template <typename Key, typename Value>
class OrderedDict {
 public:
  class Item {
   public:
    Item(Key key, Value value) : pair_(std::move(key), std::move(value)) {}

    const Key& key() const noexcept { return pair_.first; }
    Value& value() noexcept { return pair_.second; }
    const Value& value() const noexcept { return pair_.second; }
    const std::pair<Key, Value>& pair() const noexcept { return pair_; }
    Value& operator*() { return value(); }
    const Value& operator*() const { return value(); }
    Value* operator->() { return &value(); }
    const Value* operator->() const { return &value(); }

   private:
    std::pair<Key, Value> pair_;
  };

  using Iterator = typename std::vector<Item>::iterator;
  using ConstIterator = typename std::vector<Item>::const_iterator;

  // Errors call a key by `key_description`, as in "Parameter 'weight' is not defined".
  explicit OrderedDict(std::string key_description = "Key");
  OrderedDict(std::initializer_list<Item> items);

  const std::string& key_description() const noexcept { return key_description_; }
  size_t size() const noexcept { return items_.size(); }
  bool is_empty() const noexcept { return items_.empty(); }

  Iterator begin() { return items_.begin(); }
  ConstIterator begin() const { return items_.begin(); }
  Iterator end() { return items_.end(); }
  ConstIterator end() const { return items_.end(); }

  Item& operator[](size_t index) { return items_[checked(index)]; }
  const Item& operator[](size_t index) const { return items_[checked(index)]; }
  Item& front() { return items_[checked(0)]; }
  const Item& front() const { return items_[checked(0)]; }
  Item& back() { return items_[checked(is_empty() ? 0 : size() - 1)]; }
  const Item& back() const { return items_[checked(is_empty() ? 0 : size() - 1)]; }

  Value& operator[](const Key& key) { return *items_[position_of(key)]; }
  const Value& operator[](const Key& key) const { return *items_[position_of(key)]; }
  // Null if the key is absent.
  Value* find(const Key& key) noexcept {
    return const_cast<Value*>(std::as_const(*this).find(key));
  }
  const Value* find(const Key& key) const noexcept;
  bool contains(const Key& key) const noexcept { return find(key) != nullptr; }

  const std::vector<Item>& items() const noexcept { return items_; }
  std::vector<Key> keys() const;
  std::vector<Value> values() const;
  std::vector<std::pair<Key, Value>> pairs() const;

  template <typename K, typename V>
  Value& insert(K&& key, V&& value) {
    return append(Item(std::forward<K>(key), std::forward<V>(value)));
  }
  Value& insert(Key key, Value&& value) { return append(Item(std::move(key), std::move(value))); }
  void update(OrderedDict other);
  void erase(const Key& key);
  void clear();
  void reserve(size_t capacity);

  friend bool operator==(const OrderedDict& a, const OrderedDict& b) {
    return a.key_description_ == b.key_description_ && a.pairs() == b.pairs();
  }

 private:
  size_t checked(size_t index) const;
  size_t position_of(const Key& key) const;
  Value& append(Item item);

  std::vector<Item> items_;
  std::unordered_map<Key, size_t> positions_;
  std::string key_description_;
};

// These are not inline, so that `extern template` keeps them out of a user's build.

template <typename Key, typename Value>
OrderedDict<Key, Value>::OrderedDict(std::string key_description)
    : key_description_(std::move(key_description)) {}

template <typename Key, typename Value>
OrderedDict<Key, Value>::OrderedDict(std::initializer_list<Item> items) : OrderedDict() {
  for (const Item& item : items) append(item);
}

template <typename Key, typename Value>
const Value* OrderedDict<Key, Value>::find(const Key& key) const noexcept {
  const auto found = positions_.find(key);
  return found == positions_.end() ? nullptr : &items_[found->second].value();
}

template <typename Key, typename Value>
std::vector<Key> OrderedDict<Key, Value>::keys() const {
  std::vector<Key> keys;
  keys.reserve(size());
  for (const Item& item : items_) keys.push_back(item.key());
  return keys;
}

template <typename Key, typename Value>
std::vector<Value> OrderedDict<Key, Value>::values() const {
  std::vector<Value> values;
  values.reserve(size());
  for (const Item& item : items_) values.push_back(item.value());
  return values;
}

template <typename Key, typename Value>
std::vector<std::pair<Key, Value>> OrderedDict<Key, Value>::pairs() const {
  std::vector<std::pair<Key, Value>> pairs;
  pairs.reserve(size());
  for (const Item& item : items_) pairs.push_back(item.pair());
  return pairs;
}

template <typename Key, typename Value>
void OrderedDict<Key, Value>::update(OrderedDict other) {
  for (Item& item : other) append(std::move(item));
}

template <typename Key, typename Value>
void OrderedDict<Key, Value>::erase(const Key& key) {
  const size_t erased = position_of(key);
  positions_.erase(key);
  for (auto& entry : positions_) entry.second -= entry.second > erased ? 1 : 0;
  items_.erase(items_.begin() + static_cast<std::ptrdiff_t>(erased));
}

template <typename Key, typename Value>
void OrderedDict<Key, Value>::clear() {
  items_.clear();
  positions_.clear();
}

template <typename Key, typename Value>
void OrderedDict<Key, Value>::reserve(size_t capacity) {
  items_.reserve(capacity);
  positions_.reserve(capacity);
}

template <typename Key, typename Value>
size_t OrderedDict<Key, Value>::checked(size_t index) const {
  TORCH_CHECK(index < size(), "OrderedDict: index ", index, " is out of range for ", size(),
              " items");
  return index;
}

template <typename Key, typename Value>
size_t OrderedDict<Key, Value>::position_of(const Key& key) const {
  const auto found = positions_.find(key);
  TORCH_CHECK(found != positions_.end(), key_description_, " '", key, "' is not defined");
  return found->second;
}

template <typename Key, typename Value>
Value& OrderedDict<Key, Value>::append(Item item) {
  TORCH_CHECK(!contains(item.key()), key_description_, " '", item.key(), "' is already defined");
  Item& stored = items_.emplace_back(std::move(item));
  positions_.emplace(stored.key(), size() - 1);
  return stored.value();
}

}  // namespace torch
