// Every public operator by name, with a boxed call of each of its forms. The rows are generated
// from aten/schema.
//
//   Frame frame{.arguments = {x, y}};
//   find_operator("add.Tensor")->forms[0].call(frame);
#pragma once

#include <span>
#include <string_view>

#include "aten/table/frame.h"

namespace at::table {

struct Parameter {
  std::string_view name;
  std::string_view type;           // As the schema spells it.
  std::string_view default_value;  // C++, or empty.
};

struct Form {
  enum Kind : char { kFunctional, kInPlace, kOut };

  Kind kind;
  bool is_method;
  // All forms read the same arguments. An in-place form writes to the first.
  void (*call)(Frame& frame);
};

struct Operator {
  std::string_view name;  // With its overload, if it has one: "add.Tensor".
  std::span<const Parameter> parameters;
  // In the order of their kinds.
  std::span<const Form> forms;
};

// Sorted by name.
std::span<const Operator> all_operators();

// Null if there is none.
const Operator* find_operator(std::string_view name);

}  // namespace at::table
