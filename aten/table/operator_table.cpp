#include "aten/table/operator_table.h"

#include <algorithm>

namespace at::table {

const Operator* find_operator(std::string_view name) {
  const std::span<const Operator> operators = all_operators();
  const auto found = std::ranges::lower_bound(operators, name, {}, &Operator::name);
  return found != operators.end() && found->name == name ? &*found : nullptr;
}

}  // namespace at::table
