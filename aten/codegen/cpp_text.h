// The C++ spelling of the schema's types and signatures.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "aten/codegen/schema.h"

namespace at::codegen {

inline constexpr std::string_view kBanner = "// Generated from aten/schema. Do not edit.\n";

enum class Defaults : bool { kOmit, kKeep };

// Both throw std::invalid_argument for an unknown type. A type in backticks is C++ already.
std::string parameter_type(std::string_view type);
std::string result_type(std::string_view result);

// 1 for "Tensor", 2 for "(Tensor, Tensor)", and 0 for any other result.
int count_result_tensors(std::string_view result);

// "const Tensor& self, int64_t dim = 0"
std::string parameter_list(const std::vector<Argument>& arguments, Defaults defaults);
// "self, dim"
std::string name_list(const std::vector<Argument>& arguments);

// A header that has `includes`, and `body` inside the namespace.
std::string header_text(const std::vector<std::string>& includes, std::string_view name_space,
                        std::string_view body);
std::string source_text(const std::vector<std::string>& includes, std::string_view name_space,
                        std::string_view body);

// The quoted path of a generated file, such as "aten/generated/unary_ops.h".
std::string generated_path(const Family& family, std::string_view suffix);

}  // namespace at::codegen
