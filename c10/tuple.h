// A fixed sequence of IValues.
//
//   auto pair = c10::ivalue::Tuple::create(1, "one");
#pragma once

#include <initializer_list>
#include <utility>
#include <vector>

#include "c10/ivalue.h"

namespace c10::ivalue {

class TupleElements : public std::vector<IValue> {
 public:
  explicit TupleElements(std::vector<IValue> items) : std::vector<IValue>(std::move(items)) {}

  std::vector<IValue> vec() const { return *this; }
  ArrayRef<IValue> asArrayRef() const { return *this; }
};

class Tuple final : public intrusive_ptr_target {
 public:
  explicit Tuple(std::vector<IValue> items) : elements_(std::move(items)) {}
  ~Tuple() override;

  static intrusive_ptr<Tuple> create(std::vector<IValue> items) {
    return make_intrusive<Tuple>(std::move(items));
  }
  static intrusive_ptr<Tuple> create(std::initializer_list<IValue> items) {
    return create(std::vector<IValue>(items));
  }
  template <typename... Items>
    requires(std::is_constructible_v<IValue, const Items&> && ...)
  static intrusive_ptr<Tuple> create(const Items&... items) {
    return create(std::vector<IValue>{IValue(items)...});
  }

  const TupleElements& elements() const { return elements_; }
  size_t size() const { return elements_.size(); }
  void setElements(std::vector<IValue> items) { elements_ = TupleElements(std::move(items)); }

 private:
  TupleElements elements_;
};

}  // namespace c10::ivalue
