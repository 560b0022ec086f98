#include "nn/any_value.h"

#include "c10/demangle.h"
#include "c10/error.h"

namespace torch::nn::detail {

std::string type_name(const std::type_info& type) { return c10::demangle(type.name()); }

void fail_cast(const char* what, const std::type_info& held, const std::type_info& wanted) {
  AT_ERROR(what, " holds a ", type_name(held), ", not a ", type_name(wanted));
}

}  // namespace torch::nn::detail
