// The operator schema in memory, and its parser. docs/adding-an-operator.md describes the syntax.
//
//   parse_family("unary", "exp(Tensor self) -> Tensor : method direct simd");
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace at::codegen {

struct Argument {
  std::string type;  // As the schema spells it: "Tensor", "int[]?", ...
  std::string name;
  std::string default_value;  // C++, or empty.
};

inline bool is_written(const Argument& argument) { return argument.type.starts_with("Tensor!"); }

struct Signature {
  std::string name;
  std::vector<Argument> arguments;
  std::string result;  // As the schema spells it; empty for none.
};

struct Operator : Signature {
  std::string overload;
  std::set<std::string, std::less<>> flags;
  std::string callee;                // From `calls=`.
  std::vector<std::string> wrapped;  // From `wraps=`.

  // "add.Tensor", or the name alone if there is no overload.
  std::string full_name() const { return overload.empty() ? name : name + "." + overload; }
  bool has(std::string_view flag) const { return flags.contains(flag); }
  // Such as uniform_, which has no form that returns a new tensor.
  bool is_in_place_only() const { return name.ends_with('_'); }
  // Whether its definition in at::ops takes an Output first.
  bool is_direct() const { return has("direct") || (is_in_place_only() && !has("bare")); }
  // Whether its family's source defines it.
  bool is_defined() const { return !has("missing") && callee.empty() && wrapped.empty(); }
};

// It writes the arguments of type `Tensor!` and `Tensor!?`.
struct Kernel : Signature {
  bool is_simd = false;
  // A device may lack it: the operator then computes in another way.
  bool is_optional = false;
  // If not, it is optional too.
  bool is_on_cpu = true;
};

struct Family {
  std::string name;
  std::vector<Operator> operators;
  std::vector<Kernel> kernels;
  std::vector<std::string> kernel_includes;
};

// Throws std::invalid_argument, naming the line, if the text is malformed.
Family parse_family(std::string_view name, std::string_view text);
// Parses the file FAMILY.ops.
Family read_family(const std::string& path);

}  // namespace at::codegen
