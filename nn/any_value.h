// A value of any copyable type, as AnyModule passes it to and from `forward`. A Tensor is held
// without an allocation.
//
//   AnyValue(2.5).get<double>();  // 2.5; get<float>() throws
#pragma once

#include <any>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace torch::nn {
namespace detail {

std::string type_name(const std::type_info& type);
[[noreturn]] void fail_cast(const char* what, const std::type_info& held,
                            const std::type_info& wanted);

}  // namespace detail

class AnyValue {
 public:
  template <typename T>
    requires(!std::is_same_v<std::decay_t<T>, AnyValue>)
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the constraint rules out copies.
  explicit AnyValue(T&& value) : value_(std::forward<T>(value)) {}

  // Null unless the type is exactly T.
  template <typename T>
  T* try_get() {
    return std::any_cast<T>(&value_);
  }

  template <typename T>
  T get() {
    T* const value = try_get<T>();
    if (value == nullptr) detail::fail_cast("AnyValue", type_info(), typeid(T));
    return *value;
  }

  const std::type_info& type_info() const noexcept { return value_.type(); }

 private:
  std::any value_;
};

}  // namespace torch::nn
