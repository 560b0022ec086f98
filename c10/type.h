// The types of IValues: of a list's elements, or of a class's attributes.
//
//   ListType::create(IntType::get())->str();  // "int[]"
#pragma once

#include <memory>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "c10/array_ref.h"
#include "c10/immortal.h"

namespace c10 {

enum class TypeKind {
  AnyType,
  NoneType,
  TensorType,
  IntType,
  FloatType,
  BoolType,
  NumberType,
  StringType,
  DeviceObjType,
  OptionalType,
  ListType,
  TupleType,
  DictType,
  ClassType,
};

class Type;
using TypePtr = std::shared_ptr<Type>;

class Type : public std::enable_shared_from_this<Type> {
 public:
  virtual ~Type();

  TypeKind kind() const { return kind_; }
  ArrayRef<TypePtr> containedTypes() const { return contained_; }

  // As a schema spells it, "int[]", and as Python does, "List[int]".
  virtual std::string str() const;
  virtual std::string annotation_str() const;

  // Classes are equal by identity, and other types by structure.
  bool operator==(const Type& other) const;
  bool isSubtypeOf(const Type& other) const;
  bool isSubtypeOf(const TypePtr& other) const { return isSubtypeOf(*other); }

  // Null if this is of another kind.
  template <typename T>
  std::shared_ptr<T> cast() {
    return kind_ == T::Kind ? std::static_pointer_cast<T>(shared_from_this()) : nullptr;
  }

  template <typename T>
  std::shared_ptr<T> expect() {
    TORCH_CHECK(kind_ == T::Kind, "Type::expect: ", str(), " is of another kind");
    return cast<T>();
  }

 protected:
  explicit Type(TypeKind kind, std::vector<TypePtr> contained = {});

 private:
  TypeKind kind_;
  std::vector<TypePtr> contained_;
};

std::ostream& operator<<(std::ostream& stream, const Type& type);

namespace detail {

template <TypeKind kKind>
class SimpleType final : public Type {
 public:
  static constexpr TypeKind Kind = kKind;

  static std::shared_ptr<SimpleType> get() {
    static Immortal<std::shared_ptr<SimpleType>> instance(new SimpleType);
    return *instance;
  }

 private:
  SimpleType() : Type(Kind) {}
};

}  // namespace detail

using AnyType = detail::SimpleType<TypeKind::AnyType>;
using NoneType = detail::SimpleType<TypeKind::NoneType>;
using TensorType = detail::SimpleType<TypeKind::TensorType>;
using IntType = detail::SimpleType<TypeKind::IntType>;
using FloatType = detail::SimpleType<TypeKind::FloatType>;
using BoolType = detail::SimpleType<TypeKind::BoolType>;
using NumberType = detail::SimpleType<TypeKind::NumberType>;
using StringType = detail::SimpleType<TypeKind::StringType>;
using DeviceObjType = detail::SimpleType<TypeKind::DeviceObjType>;

class OptionalType final : public Type {
 public:
  static constexpr TypeKind Kind = TypeKind::OptionalType;

  explicit OptionalType(TypePtr element) : Type(Kind, {std::move(element)}) {}
  static std::shared_ptr<OptionalType> create(TypePtr element);
  static std::shared_ptr<OptionalType> ofTensor() { return create(TensorType::get()); }

  const TypePtr& getElementType() const { return containedTypes()[0]; }
};

class ListType final : public Type {
 public:
  static constexpr TypeKind Kind = TypeKind::ListType;

  explicit ListType(TypePtr element) : Type(Kind, {std::move(element)}) {}
  static std::shared_ptr<ListType> create(TypePtr element);
  static std::shared_ptr<ListType> ofTensors() { return create(TensorType::get()); }
  static std::shared_ptr<ListType> ofInts() { return create(IntType::get()); }
  static std::shared_ptr<ListType> ofFloats() { return create(FloatType::get()); }
  static std::shared_ptr<ListType> ofBools() { return create(BoolType::get()); }
  static std::shared_ptr<ListType> ofStrings() { return create(StringType::get()); }

  const TypePtr& getElementType() const { return containedTypes()[0]; }
};

class TupleType final : public Type {
 public:
  static constexpr TypeKind Kind = TypeKind::TupleType;

  explicit TupleType(std::vector<TypePtr> elements) : Type(Kind, std::move(elements)) {}
  static std::shared_ptr<TupleType> create(std::vector<TypePtr> elements);

  ArrayRef<TypePtr> elements() const { return containedTypes(); }
};

class DictType final : public Type {
 public:
  static constexpr TypeKind Kind = TypeKind::DictType;

  DictType(TypePtr key, TypePtr value) : Type(Kind, {std::move(key), std::move(value)}) {}
  static std::shared_ptr<DictType> create(TypePtr key, TypePtr value);

  const TypePtr& getKeyType() const { return containedTypes()[0]; }
  const TypePtr& getValueType() const { return containedTypes()[1]; }
};

using OptionalTypePtr = std::shared_ptr<OptionalType>;
using ListTypePtr = std::shared_ptr<ListType>;
using TupleTypePtr = std::shared_ptr<TupleType>;
using DictTypePtr = std::shared_ptr<DictType>;

}  // namespace c10
