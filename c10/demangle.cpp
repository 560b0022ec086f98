#include "c10/demangle.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace c10 {

std::string demangle(const char* name) {
  const std::unique_ptr<char, void (*)(void*)> readable(
      abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return readable ? readable.get() : name;
}

}  // namespace c10
