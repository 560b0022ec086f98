// An instance of a ClassType: one IValue per attribute. //c10 alone destroys it. A higher layer
// that must act when an object goes passes `on_delete`.
//
//   auto box = c10::ivalue::Object::create(type, 1, [](c10::ivalue::Object* box) { forget(box); });
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "c10/class_type.h"
#include "c10/ivalue.h"

namespace c10 {

// A type, and the compilation unit that must live as long as any object of it.
struct StrongTypePtr {
  StrongTypePtr(std::shared_ptr<torch::jit::CompilationUnit> unit, TypePtr type)
      : cu_(std::move(unit)), type_(std::move(type)) {}

  std::shared_ptr<torch::jit::CompilationUnit> cu_;
  TypePtr type_;
};

namespace ivalue {

class Object final : public intrusive_ptr_target {
 public:
  // Runs exactly once, when the last reference goes, while the slots can still be read. It must not
  // keep a reference to the object. If it throws, that becomes a warning. Copies do not inherit it.
  using OnDelete = void (*)(Object*);

  Object(StrongTypePtr type, size_t slot_count, OnDelete on_delete = nullptr);
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  ~Object() override;

  // The slots start as None.
  static intrusive_ptr<Object> create(StrongTypePtr type, size_t slot_count,
                                      OnDelete on_delete = nullptr);
  static intrusive_ptr<Object> create(ClassTypePtr type, size_t slot_count,
                                      OnDelete on_delete = nullptr);

  const ClassTypePtr& type() const { return type_; }
  std::string name() const { return type_->str(); }
  std::shared_ptr<torch::jit::CompilationUnit> compilation_unit() const { return unit_; }

  const std::vector<IValue>& slots() const { return slots_; }
  const IValue& getSlot(size_t slot) const;
  // The object grows if its class has gained that attribute since.
  void setSlot(size_t slot, IValue value);
  // Moves the later slots down. The class does not change with it.
  void unsafeRemoveSlot(size_t slot);

  IValue getAttr(const std::string& name) const { return getSlot(type_->getAttributeSlot(name)); }
  void setAttr(const std::string& name, IValue value) {
    setSlot(type_->getAttributeSlot(name), std::move(value));
  }
  void unsafeRemoveAttr(const std::string& name) {
    unsafeRemoveSlot(type_->getAttributeSlot(name));
  }

  // The copy's slots share their values with this one's.
  intrusive_ptr<Object> copy() const;
  intrusive_ptr<Object> deepcopy() const;

 private:
  void check_slot(size_t slot, size_t count) const;

  std::shared_ptr<torch::jit::CompilationUnit> unit_;
  ClassTypePtr type_;
  std::vector<IValue> slots_;
  OnDelete on_delete_;
};

}  // namespace ivalue
}  // namespace c10
