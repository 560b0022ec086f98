#include "c10/object.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "c10/warning.h"

namespace c10::ivalue {

Object::Object(StrongTypePtr type, size_t slot_count, OnDelete on_delete)
    : unit_(std::move(type.cu_)),
      type_(type.type_ ? type.type_->cast<ClassType>() : nullptr),
      slots_(slot_count),
      on_delete_(on_delete) {
  TORCH_CHECK(type_ != nullptr, "Object::create: expected a ClassType, got ",
              type.type_ ? type.type_->str() : "null");
}

Object::~Object() {
  if (on_delete_ == nullptr) return;
  try {
    on_delete_(this);
  } catch (const std::exception& error) {
    TORCH_WARN("on_delete of an object of ", name(), " threw: ", error.what());
  } catch (...) {
    TORCH_WARN("on_delete of an object of ", name(), " threw something that is no std::exception");
  }
}

intrusive_ptr<Object> Object::create(StrongTypePtr type, size_t slot_count, OnDelete on_delete) {
  return make_intrusive<Object>(std::move(type), slot_count, on_delete);
}

intrusive_ptr<Object> Object::create(ClassTypePtr type, size_t slot_count, OnDelete on_delete) {
  return create(StrongTypePtr(nullptr, std::move(type)), slot_count, on_delete);
}

void Object::check_slot(size_t slot, size_t count) const {
  TORCH_CHECK_INDEX(slot < count, "an object of ", name(), " has ", count, " slots, and no slot ",
                    slot);
}

const IValue& Object::getSlot(size_t slot) const {
  check_slot(slot, slots_.size());
  return slots_[slot];
}

void Object::setSlot(size_t slot, IValue value) {
  check_slot(slot, std::max(slots_.size(), type_->numAttributes()));
  if (slot >= slots_.size()) slots_.resize(type_->numAttributes());
  slots_[slot] = std::move(value);
}

void Object::unsafeRemoveSlot(size_t slot) {
  check_slot(slot, slots_.size());
  slots_.erase(slots_.begin() + slot);
}

intrusive_ptr<Object> Object::copy() const {
  intrusive_ptr<Object> result = create(StrongTypePtr(unit_, type_), 0);
  result->slots_ = slots_;
  return result;
}

intrusive_ptr<Object> Object::deepcopy() const {
  // The reference only lets the copy recognise this object in a cycle.
  return IValue(intrusive_ptr<Object>::reclaim_copy(const_cast<Object*>(this)))
      .deepcopy()
      .toObject();
}

}  // namespace c10::ivalue
