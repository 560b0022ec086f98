// IValue with all of its containers, and the conversions between it and C++ types.
//
//   IValue(std::vector<int64_t>{2, 3}).to<c10::List<int64_t>>();
#pragma once

#include "c10/dict.h"
#include "c10/ivalue.h"
#include "c10/list.h"
#include "c10/object.h"
#include "c10/tuple.h"

namespace c10 {
namespace detail {

// Throws unless `actual` is `wanted`, or `wanted` is Any.
void check_element_type(const Type& actual, const Type& wanted);

template <typename... Items>
TypePtr tuple_type(const std::tuple<Items...>* /*tag*/) {
  return TupleType::create({getTypePtr<Items>()...});
}

template <typename Tuple, size_t... I>
Tuple unpack_tuple(const std::vector<IValue>& items, std::index_sequence<I...> /*all*/) {
  TORCH_CHECK(items.size() == sizeof...(I), "Expected a tuple of ", sizeof...(I),
              " elements but got one of ", items.size());
  return {items[I].to<std::tuple_element_t<I, Tuple>>()...};
}

}  // namespace detail

template <typename T>
TypePtr getTypePtr() {
  using detail::is_instance;
  if constexpr (std::is_same_v<T, IValue>) {
    return AnyType::get();
  } else if constexpr (std::is_same_v<T, bool>) {
    return BoolType::get();
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return IntType::get();
  } else if constexpr (std::is_floating_point_v<T>) {
    return FloatType::get();
  } else if constexpr (std::is_same_v<T, Scalar>) {
    return NumberType::get();
  } else if constexpr (std::is_same_v<T, Device>) {
    return DeviceObjType::get();
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    return StringType::get();
  } else if constexpr (is_instance<T, std::optional>) {
    return OptionalType::create(getTypePtr<typename T::value_type>());
  } else if constexpr (is_instance<T, List> || is_instance<T, std::vector>) {
    return ListType::create(getTypePtr<typename T::value_type>());
  } else if constexpr (is_instance<T, Dict> || is_instance<T, std::unordered_map>) {
    return DictType::create(getTypePtr<typename T::key_type>(),
                            getTypePtr<typename T::mapped_type>());
  } else if constexpr (is_instance<T, std::tuple>) {
    return detail::tuple_type(static_cast<const T*>(nullptr));
  } else {
    static_assert(std::is_base_of_v<TensorBase, T>, "an IValue cannot hold this type");
    return TensorType::get();
  }
}

template <typename T>
T IValue::to() const {
  using detail::is_instance;
  if constexpr (std::is_same_v<T, IValue>) {
    return *this;
  } else if constexpr (std::is_same_v<T, bool>) {
    return toBool();
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return static_cast<T>(toInt());
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(toDouble());
  } else if constexpr (std::is_same_v<T, Scalar>) {
    return toScalar();
  } else if constexpr (std::is_same_v<T, Device>) {
    return toDevice();
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    return toStringRef();
  } else if constexpr (std::is_same_v<T, intrusive_ptr<ivalue::Tuple>>) {
    return toTuple();
  } else if constexpr (std::is_same_v<T, intrusive_ptr<ivalue::Object>>) {
    return toObject();
  } else if constexpr (is_instance<T, std::optional>) {
    return isNone() ? T() : T(to<typename T::value_type>());
  } else if constexpr (is_instance<T, List>) {
    const T list(shared<detail::ListImpl>(Tag::GenericList));
    detail::check_element_type(*list.elementType(), *getTypePtr<typename T::value_type>());
    return list;
  } else if constexpr (is_instance<T, std::vector>) {
    return List<typename T::value_type>(shared<detail::ListImpl>(Tag::GenericList)).vec();
  } else if constexpr (is_instance<T, Dict>) {
    const T dict(shared<detail::DictImpl>(Tag::GenericDict));
    detail::check_element_type(*dict.keyType(), *getTypePtr<typename T::key_type>());
    detail::check_element_type(*dict.valueType(), *getTypePtr<typename T::mapped_type>());
    return dict;
  } else if constexpr (is_instance<T, std::unordered_map>) {
    T map;
    for (const auto& [key, value] : *shared<detail::DictImpl>(Tag::GenericDict)) {
      map.emplace(key.template to<typename T::key_type>(),
                  value.template to<typename T::mapped_type>());
    }
    return map;
  } else if constexpr (is_instance<T, std::tuple>) {
    return detail::unpack_tuple<T>(toTupleRef().elements(),
                                   std::make_index_sequence<std::tuple_size_v<T>>());
  } else {
    static_assert(std::is_base_of_v<TensorBase, T>, "an IValue cannot hold this type");
    return T(get<TensorBase>(Tag::Tensor));
  }
}

}  // namespace c10
