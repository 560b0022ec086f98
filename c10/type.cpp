#include "c10/type.h"

#include <algorithm>
#include <string_view>

namespace c10 {
namespace {

struct Spelling {
  std::string_view schema;
  std::string_view python;
};

// In the order of TypeKind.
constexpr Spelling kSpellings[] = {
    {"Any", "Any"},       {"NoneType", "NoneType"}, {"Tensor", "Tensor"}, {"int", "int"},
    {"float", "float"},   {"bool", "bool"},         {"Scalar", "number"}, {"str", "str"},
    {"Device", "Device"}, {"?", "Optional"},        {"[]", "List"},       {"", "Tuple"},
    {"Dict", "Dict"},
};

std::string join_types(ArrayRef<TypePtr> types, std::string (Type::*spell)() const) {
  std::string text;
  for (const TypePtr& type : types) text += (text.empty() ? "" : ", ") + ((*type).*spell)();
  return text;
}

}  // namespace

Type::Type(TypeKind kind, std::vector<TypePtr> contained)
    : kind_(kind), contained_(std::move(contained)) {
  TORCH_CHECK(std::ranges::count(contained_, nullptr) == 0, "a contained type is null");
}

Type::~Type() = default;

std::string Type::str() const {
  const std::string_view name = kSpellings[static_cast<size_t>(kind_)].schema;
  const std::string contained = join_types(contained_, &Type::str);
  const bool is_bracketed = kind_ == TypeKind::TupleType || kind_ == TypeKind::DictType;
  return is_bracketed ? c10::str(name, "(", contained, ")") : c10::str(contained, name);
}

std::string Type::annotation_str() const {
  const std::string_view name = kSpellings[static_cast<size_t>(kind_)].python;
  if (kind_ < TypeKind::OptionalType) return std::string(name);
  return c10::str(name, "[",
                  contained_.empty() ? "()" : join_types(contained_, &Type::annotation_str), "]");
}

bool Type::operator==(const Type& other) const {
  if (kind_ != other.kind_ || kind_ == TypeKind::ClassType) return this == &other;
  return std::ranges::equal(contained_, other.contained_,
                            [](const TypePtr& a, const TypePtr& b) { return *a == *b; });
}

bool Type::isSubtypeOf(const Type& other) const {
  const auto is_subtype = [](const TypePtr& a, const TypePtr& b) { return a->isSubtypeOf(b); };
  switch (other.kind_) {
    case TypeKind::AnyType:
      return true;
    case TypeKind::NumberType:
      return kind_ == TypeKind::IntType || kind_ == TypeKind::FloatType || *this == other;
    case TypeKind::OptionalType:
      return kind_ == TypeKind::NoneType ||
             (kind_ == other.kind_ ? *contained_[0] : *this).isSubtypeOf(other.contained_[0]);
    case TypeKind::TupleType:
      return kind_ == other.kind_ && std::ranges::equal(contained_, other.contained_, is_subtype);
    default:
      return *this == other;
  }
}

std::ostream& operator<<(std::ostream& stream, const Type& type) { return stream << type.str(); }

OptionalTypePtr OptionalType::create(TypePtr element) {
  return std::make_shared<OptionalType>(std::move(element));
}

ListTypePtr ListType::create(TypePtr element) {
  return std::make_shared<ListType>(std::move(element));
}

TupleTypePtr TupleType::create(std::vector<TypePtr> elements) {
  return std::make_shared<TupleType>(std::move(elements));
}

DictTypePtr DictType::create(TypePtr key, TypePtr value) {
  return std::make_shared<DictType>(std::move(key), std::move(value));
}

}  // namespace c10
