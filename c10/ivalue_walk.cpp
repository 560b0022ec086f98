// The operations on IValues that descend into containers: type, ==, deepcopy and printing.

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/container/flat_hash_map.h"
#include "c10/ivalue_cast.h"

namespace c10 {
namespace {

constinit thread_local int t_depth = 0;

// Turns runaway recursion, as in a list that holds itself, into an error.
class Descent {
 public:
  Descent() {
    TORCH_CHECK(t_depth < detail::kDeepestValue, "an IValue is nested more than ",
                detail::kDeepestValue, " deep, or holds itself");
    ++t_depth;
  }
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;
  ~Descent() { --t_depth; }
};

class DeepCopier {
 public:
  IValue copy(const IValue& value) {
    if (value.internalToPointer() == nullptr || value.isString()) return value;
    if (const auto found = copies_.find(value.internalToPointer()); found != copies_.end()) {
      return found->second;
    }
    const Descent descent;
    // The copy is on record before it is filled, so that a cycle finds it.
    IValue result = copies_[value.internalToPointer()] = start_copy(value);
    fill(result, value);
    return result;
  }

 private:
  static IValue start_copy(const IValue& value) {
    if (value.isTuple()) return ivalue::Tuple::create();
    if (value.isList()) return value.toList().copy();
    if (value.isObject()) return value.toObjectRef().copy();
    if (value.isGenericDict()) {
      return impl::GenericDict(value.toGenericDict().keyType(), value.toGenericDict().valueType());
    }
    const auto& tensor = value.toTensor<TensorBase>();
    return tensor.defined() ? tensor.unsafeGetTensorImpl()->functions()->clone(tensor) : tensor;
  }

  void fill(const IValue& result, const IValue& value) {
    if (value.isTuple()) {
      std::vector<IValue> items = value.toTupleRef().elements().vec();
      for (IValue& item : items) item = copy(item);
      result.toTupleRef().setElements(std::move(items));
    } else if (value.isList()) {
      for (const auto item : result.toList()) item = copy(item.get());
    } else if (value.isGenericDict()) {
      for (const auto& entry : value.toGenericDict()) {
        result.toGenericDict().insert(copy(entry.key()), copy(entry.value()));
      }
    } else if (value.isObject()) {
      ivalue::Object& object = result.toObjectRef();
      for (size_t i = 0; i < object.slots().size(); ++i) object.setSlot(i, copy(object.getSlot(i)));
    }
  }

  absl::flat_hash_map<const void*, IValue> copies_;
};

bool have_same_entries(const impl::GenericDict& a, const impl::GenericDict& b) {
  return a.size() == b.size() && std::all_of(a.begin(), a.end(), [&](const auto& entry) {
           const auto match = b.find(entry.key());
           return match != b.end() && match->value() == entry.value();
         });
}

void print_double(std::ostream& stream, double value) {
  if (value == std::trunc(value) && std::abs(value) < 1e15) {
    stream << (std::signbit(value) ? "-" : "") << static_cast<int64_t>(std::abs(value)) << '.';
    return;
  }
  const std::streamsize precision = stream.precision(std::numeric_limits<double>::max_digits10);
  stream << value;
  stream.precision(precision);
}

void print_tensor(std::ostream& stream, const TensorBase& tensor) {
  if (!tensor.defined()) {
    stream << "[ Tensor (undefined) ]";
    return;
  }
  tensor.unsafeGetTensorImpl()->functions()->print(stream, tensor);
}

void print_tuple(std::ostream& stream, ArrayRef<IValue> items) {
  stream << '(';
  for (size_t i = 0; i < items.size(); ++i) stream << (i > 0 ? ", " : "") << items[i];
  stream << (items.size() == 1 ? ",)" : ")");
}

void print_dict(std::ostream& stream, const impl::GenericDict& dict) {
  stream << '{';
  for (const auto& entry : dict) {
    stream << (entry == dict.begin() ? "" : ", ") << entry.key() << ": " << entry.value();
  }
  stream << '}';
}

}  // namespace

TypePtr IValue::type() const {
  switch (tag_) {
    case Tag::None:
      return NoneType::get();
    case Tag::Tensor:
      return TensorType::get();
    case Tag::Int:
      return IntType::get();
    case Tag::Double:
      return FloatType::get();
    case Tag::Bool:
      return BoolType::get();
    case Tag::Device:
      return DeviceObjType::get();
    case Tag::String:
      return StringType::get();
    case Tag::GenericList:
      return ListType::create(toList().elementType());
    case Tag::GenericDict:
      return DictType::create(toGenericDict().keyType(), toGenericDict().valueType());
    case Tag::Object:
      return toObjectRef().type();
    case Tag::Tuple:
      break;
  }
  const Descent descent;
  std::vector<TypePtr> types;
  for (const IValue& item : toTupleRef().elements()) types.push_back(item.type());
  return TupleType::create(std::move(types));
}

bool IValue::operator==(const IValue& other) const {
  if (is(other)) return true;
  if (tag_ != other.tag_) return false;
  const Descent descent;
  if (isString()) return toStringRef() == other.toStringRef();
  if (isTuple()) return toTupleRef().elements() == other.toTupleRef().elements();
  if (isList()) return toListRef() == other.toListRef();
  return isGenericDict() && have_same_entries(toGenericDict(), other.toGenericDict());
}

IValue IValue::deepcopy() const { return DeepCopier().copy(*this); }

std::ostream& operator<<(std::ostream& stream, const IValue& value) {
  const Descent descent;
  if (value.isNone()) return stream << "None";
  if (value.isInt()) return stream << value.toInt();
  if (value.isBool()) return stream << (value.toBool() ? "True" : "False");
  if (value.isDevice()) return stream << value.toDevice();
  if (value.isString()) return stream << value.toStringRef();
  if (value.isList()) return stream << value.toListRef();
  if (value.isObject()) {
    return stream << '<' << value.toObjectRef().name() << " object at " << value.internalToPointer()
                  << '>';
  }
  if (value.isDouble()) print_double(stream, value.toDouble());
  if (value.isTensor()) print_tensor(stream, value.toTensor<TensorBase>());
  if (value.isTuple()) print_tuple(stream, value.toTupleRef().elements());
  if (value.isGenericDict()) print_dict(stream, value.toGenericDict());
  return stream;
}

}  // namespace c10
