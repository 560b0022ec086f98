#include "c10/dict.h"

#include <stdexcept>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"

namespace c10::detail {
namespace {

struct KeyHash {
  size_t operator()(const IValue* key) const {
    if (key->isString()) return absl::HashOf(key->toStringRef());
    if (key->isDouble()) return absl::HashOf(key->toDouble());
    if (key->isScalar()) return absl::HashOf(key->toScalar().toLong());
    if (key->isDevice()) return absl::HashOf(key->toDevice().type(), key->toDevice().index());
    TORCH_CHECK_TYPE(key->isTensor(), "Dict: a ", key->tagKind(), " cannot be a key");
    return absl::HashOf(key->internalToPointer());
  }
};

// By address first, so that an entry whose key is NaN can still be erased.
struct KeyEqual {
  bool operator()(const IValue* a, const IValue* b) const { return a == b || *a == *b; }
};

}  // namespace

// Its keys point into the entries.
struct DictImpl::Index : absl::flat_hash_map<const IValue*, Position, KeyHash, KeyEqual> {};

DictImpl::DictImpl(TypePtr key, TypePtr value)
    : key_type(std::move(key)), value_type(std::move(value)), index_(std::make_unique<Index>()) {}

DictImpl::~DictImpl() = default;

DictImpl::Position DictImpl::find(const IValue& key) {
  // A small table may skip hashing, and with it the check of the key's kind.
  KeyHash()(&key);
  const auto found = index_->find(&key);
  return found != index_->end() ? found->second : end();
}

const IValue& DictImpl::at(const IValue& key) {
  const auto position = find(key);
  if (position == end()) throw std::out_of_range(str("Dict::at: there is no key ", key));
  return position->second;
}

std::pair<DictImpl::Position, bool> DictImpl::insert(const IValue& key, const IValue& value) {
  if (const auto existing = find(key); existing != end()) return {existing, false};
  const auto position = entries_.emplace(end(), key, value);
  index_->emplace(&position->first, position);
  return {position, true};
}

void DictImpl::erase(Position position) {
  TORCH_CHECK(position != end(), "Dict::erase: the iterator is at the end");
  index_->erase(&position->first);
  entries_.erase(position);
}

void DictImpl::clear() {
  index_->clear();
  entries_.clear();
}

}  // namespace c10::detail
