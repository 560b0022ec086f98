#include "c10/ivalue.h"

#include "c10/ivalue_cast.h"

namespace c10 {
namespace {

// In the order of IValue::Tag.
constexpr const char* kTagNames[] = {"None",        "Tensor",      "Int",    "Double",
                                     "Bool",        "Device",      "String", "Tuple",
                                     "GenericList", "GenericDict", "Object"};

}  // namespace

ivalue::Tuple::~Tuple() = default;
detail::ListImpl::~ListImpl() = default;

void detail::check_element_type(const Type& actual, const Type& wanted) {
  TORCH_CHECK_TYPE(wanted.kind() == TypeKind::AnyType || actual == wanted,
                   "Expected a container of ", wanted, " but got one of ", actual);
}

IValue::IValue(const Scalar& number)
    : tag_(number.isIntegral() ? Tag::Int : (number.isBoolean() ? Tag::Bool : Tag::Double)),
      payload_(number) {}

IValue::IValue(intrusive_ptr<ivalue::Tuple> tuple) : IValue(Tag::Tuple, std::move(tuple)) {}

IValue::IValue(intrusive_ptr<ivalue::Object> object) : IValue(Tag::Object, std::move(object)) {}

IValue::IValue(Tag tag, Shared shared) : tag_(tag), payload_(std::move(shared)) {
  TORCH_CHECK(get<Shared>(tag).defined(), "an IValue cannot hold a null ", tagKind());
}

IValue IValue::tuple_of(std::vector<IValue> items) {
  return ivalue::Tuple::create(std::move(items));
}

void IValue::swap(IValue& other) noexcept {
  std::swap(tag_, other.tag_);
  payload_.swap(other.payload_);
}

std::string IValue::tagKind() const { return kTagNames[static_cast<size_t>(tag_)]; }

void IValue::fail_expected(Tag expected) const {
  AT_ERROR("Expected ", kTagNames[static_cast<size_t>(expected)], " but got ", tagKind());
}

bool IValue::is_list_of(TypeKind kind) const {
  return isList() && toList().elementType()->kind() == kind;
}

bool IValue::isModule() const { return isObject() && toObjectRef().type()->is_module(); }

intrusive_ptr<ivalue::ConstantString> IValue::toString() const {
  return shared<ivalue::ConstantString>(Tag::String);
}

const std::string& IValue::toStringRef() const {
  return static_cast<const ivalue::ConstantString&>(*get<Shared>(Tag::String)).string();
}

intrusive_ptr<ivalue::Tuple> IValue::toTuple() const { return shared<ivalue::Tuple>(Tag::Tuple); }

ivalue::Tuple& IValue::toTupleRef() const {
  return static_cast<ivalue::Tuple&>(*get<Shared>(Tag::Tuple));
}

intrusive_ptr<ivalue::Object> IValue::toObject() const {
  return shared<ivalue::Object>(Tag::Object);
}

ivalue::Object& IValue::toObjectRef() const {
  return static_cast<ivalue::Object&>(*get<Shared>(Tag::Object));
}

List<IValue> IValue::toList() const { return to<List<IValue>>(); }

ArrayRef<IValue> IValue::toListRef() const {
  return static_cast<const detail::ListImpl&>(*get<Shared>(Tag::GenericList)).items;
}

List<int64_t> IValue::toIntList() const { return to<List<int64_t>>(); }
List<double> IValue::toDoubleList() const { return to<List<double>>(); }
List<bool> IValue::toBoolList() const { return to<List<bool>>(); }
std::vector<int64_t> IValue::toIntVector() const { return to<std::vector<int64_t>>(); }
std::vector<double> IValue::toDoubleVector() const { return to<std::vector<double>>(); }
Dict<IValue, IValue> IValue::toGenericDict() const { return to<Dict<IValue, IValue>>(); }

size_t IValue::use_count() const {
  if (const auto* tensor = std::get_if<TensorBase>(&payload_)) return tensor->use_count();
  const auto* value = std::get_if<Shared>(&payload_);
  return value != nullptr ? value->use_count() : 1;
}

const void* IValue::internalToPointer() const {
  if (const auto* tensor = std::get_if<TensorBase>(&payload_)) return tensor->unsafeGetTensorImpl();
  const auto* value = std::get_if<Shared>(&payload_);
  return value != nullptr ? value->get() : nullptr;
}

bool IValue::is(const IValue& other) const {
  if (tag_ != other.tag_) return false;
  if (isDevice()) return toDevice() == other.toDevice();
  if (isDouble()) return toDouble() == other.toDouble();
  if (isScalar()) return toScalar().toLong() == other.toScalar().toLong();
  return internalToPointer() == other.internalToPointer();
}

}  // namespace c10
