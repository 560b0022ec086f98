// A function-local static that is built on first use and never destroyed, so that it works before
// and after main.
//
//   static Immortal<WarningHandler> handler;
//   handler->process(warning);
#pragma once

#include <cstddef>
#include <new>
#include <utility>

namespace c10::detail {

template <typename T>
class Immortal {
 public:
  template <typename... Args>
  explicit Immortal(Args&&... args) {
    ::new (bytes_) T(std::forward<Args>(args)...);
  }

  T& operator*() { return *std::launder(reinterpret_cast<T*>(bytes_)); }
  T* operator->() { return &**this; }

 private:
  alignas(T) std::byte bytes_[sizeof(T)];
};

}  // namespace c10::detail
