// Prints docs/operators.md.
//
//   list_operators FAMILY.ops...

#include <algorithm>
#include <exception>
#include <iostream>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "aten/codegen/forms.h"

namespace at::codegen {
namespace {

constexpr std::string_view kOpening = R"(# Operators

Taper declares $0 operators, with $1 overloads. $2

This page is generated from `aten/schema` by `./bazelw run //aten/codegen:update_operator_list`.
Names, overloads and arguments are libtorch's. A form with a leading dot is a method of `Tensor`, and
the others are functions in `at::` and `torch::`. `?` marks an optional, `[]` a list, and `Options` is
`TensorOptions`.
)";

std::string row_of(const Operator& op) {
  const std::string arguments =
      absl::StrJoin(op.arguments, ", ", [](std::string* text, const Argument& argument) {
        absl::StrAppend(text, argument.type, " ", argument.name,
                        argument.default_value.empty() ? "" : "=",
                        absl::StrReplaceAll(argument.default_value, {{"std::nullopt", "None"}}));
      });
  const std::string forms =
      absl::StrJoin(forms_of(op), " ", [](std::string* text, const Form& form) {
        absl::StrAppend(text, "`", form.is_method ? "." : "", form.name, "`");
      });
  return absl::Substitute("| `$0`$1 | `($2)$3` | $4 |\n", op.full_name(),
                          op.has("missing") ? " **missing**" : "", arguments,
                          op.result.empty() ? "" : " -> " + op.result, forms);
}

std::string page_of(std::span<char*> schema_paths) {
  std::set<std::string> names;
  int overloads = 0;
  std::vector<std::string> missing;
  std::string sections;
  for (const char* path : schema_paths) {
    Family family = read_family(path);
    std::erase_if(family.operators, [](const Operator& op) { return op.has("internal"); });
    if (family.operators.empty()) continue;
    std::ranges::stable_sort(family.operators, {}, &Operator::name);
    absl::StrAppend(&sections, "\n## ", family.name,
                    "\n\n| Overload | Signature | Forms |\n| --- | --- | --- |\n");
    for (const Operator& op : family.operators) {
      sections += row_of(op);
      names.insert(op.name);
      ++overloads;
      if (op.has("missing")) missing.push_back(absl::StrCat("`", op.full_name(), "`"));
    }
  }
  const std::string status =
      missing.empty() ? "All are implemented."
                      : absl::StrCat("These are missing, and throw `NotImplementedError`: ",
                                     absl::StrJoin(missing, ", "), ".");
  return absl::Substitute(kOpening, names.size(), overloads, status) + sections;
}

}  // namespace
}  // namespace at::codegen

int main(int argc, char** argv) try {
  std::cout << at::codegen::page_of(std::span(argv, argc).subspan(1));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
