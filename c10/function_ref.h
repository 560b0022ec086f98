// A reference to a callable, for callbacks that are used only during the call that takes them.
//
//   void for_each_row(function_ref<void(int64_t)> visit);
#pragma once

#include <type_traits>
#include <utility>

namespace c10 {

template <typename Signature>
class function_ref;

template <typename Result, typename... Args>
class function_ref<Result(Args...)> {
 public:
  template <typename Callable>
    requires(!std::is_same_v<Callable, function_ref> &&
             std::is_invocable_r_v<Result, const Callable&, Args...>)
  function_ref(const Callable& callable)
      : callable_(&callable), call_([](const void* erased, Args... args) -> Result {
          return (*static_cast<const Callable*>(erased))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args...);
};

}  // namespace c10
