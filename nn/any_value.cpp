#include "nn/any_value.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "c10/error.h"

namespace torch::nn::detail {

std::string type_name(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  return demangled ? demangled.get() : type.name();
}

void fail_cast(const char* what, const std::type_info& held, const std::type_info& wanted) {
  AT_ERROR(what, " holds a ", type_name(held), ", not a ", type_name(wanted));
}

}  // namespace torch::nn::detail
