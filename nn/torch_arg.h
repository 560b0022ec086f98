// TORCH_ARG(T, name) gives an options struct one field: a chaining setter, getters of the same name
// and the member `name_`. A default value may follow.
//
//   struct GateOptions { TORCH_ARG(double, bias) = 1; };
//   GateOptions().bias(2).bias();  // 2
#pragma once

#include <utility>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a name.
#define TORCH_ARG(T, name)                                 \
 public:                                                   \
  auto name(T new_##name) -> decltype(*this) {             \
    this->name##_ = std::move(new_##name);                 \
    return *this;                                          \
  }                                                        \
  const T& name() const noexcept { return this->name##_; } \
  T& name() noexcept { return this->name##_; }             \
                                                           \
 private:                                                  \
  T name##_
// NOLINTEND(bugprone-macro-parentheses)
