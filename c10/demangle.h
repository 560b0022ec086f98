// The readable name of a type.
//
//   c10::demangle(typeid(module).name());  // "torch::nn::LinearImpl"
#pragma once

#include <string>

namespace c10 {

// Returns `name` itself if it is not a mangled name.
std::string demangle(const char* name);

}  // namespace c10
