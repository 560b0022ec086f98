#include "aten/codegen/kernel_text.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "aten/codegen/cpp_text.h"

namespace at::codegen {
namespace {

bool is_list(const Argument& argument) { return argument.type == "Tensor[]"; }
bool is_tensor(const Argument& argument) {
  return argument.type.starts_with("Tensor") && !is_list(argument);
}
bool is_optional_tensor(const Argument& argument) {
  return is_tensor(argument) && argument.type.ends_with('?');
}

std::string signature(const Kernel& kernel, std::string_view name, std::string_view optional_type) {
  std::vector<Argument> parameters = kernel.arguments;
  for (Argument& parameter : parameters) {
    if (!is_tensor(parameter)) continue;
    parameter.type = is_optional_tensor(parameter) ? optional_type : "Tensor";
  }
  return absl::Substitute("$0 $1($2)", result_type(kernel.result), name,
                          parameter_list(parameters, Defaults::kOmit));
}

// "{&out}, {&self, &other}": the written tensors, the others, and then a list if there is one.
std::string tensors_by_role(const std::vector<Argument>& values) {
  std::vector<std::string> written;
  std::vector<std::string> read;
  std::string list;
  for (const Argument& value : values) {
    if (is_list(value)) absl::StrAppend(&list, ", ", value.name);
    if (is_tensor(value)) (is_written(value) ? written : read).push_back("&" + value.name);
  }
  return absl::Substitute("{$0}, {$1}$2", absl::StrJoin(written, ", "), absl::StrJoin(read, ", "),
                          list);
}

// The call of the CPU's kernel. In each pattern, $0 is the argument.
std::string call_cpu(const Kernel& kernel, std::vector<Argument> values,
                     std::string_view for_tensors, std::string_view for_generator) {
  for (Argument& value : values) {
    if (value.type.starts_with("Tensor")) value.name = absl::Substitute(for_tensors, value.name);
    if (value.type == "Generator") value.name = absl::Substitute(for_generator, value.name);
  }
  return absl::StrCat("cpu::", kernel.name, "(", name_list(values), ")");
}

}  // namespace

std::string device_signature(const Kernel& kernel, std::string_view name) {
  return signature(kernel, name, "Tensor");
}

std::string define_kernel_call(const Family& family, const Kernel& kernel) {
  std::vector<Argument> values = kernel.arguments;
  std::vector<Argument> tensors;
  for (Argument& value : values) {
    if (is_optional_tensor(value)) value.name.insert(0, "*");
    if (value.type.starts_with("Tensor")) tensors.push_back(value);
  }
  const std::string entry = absl::StrCat(family.name, "->", kernel.name);
  std::string body = absl::Substitute("return devices::kernels_for($0).$1($2);",
                                      tensors_by_role(values), entry, name_list(values));
  if (kernel.is_on_cpu) {
    body =
        absl::Substitute("if (any_on_device($0)) {\n    $1\n  }\n  return $2;", name_list(tensors),
                         body, call_cpu(kernel, values, "to_array($0)", "to_stream($0)"));
  }
  std::string text = absl::Substitute("inline $0 {\n  $1\n}\n\n",
                                      signature(kernel, kernel.name, "`OptionalTensor`"), body);
  if (kernel.is_optional) {
    absl::SubstituteAndAppend(
        &text,
        "inline bool has_$0(Device device) {\n"
        "  return $1 devices::kernels_for(device).$2 != nullptr;\n}\n\n",
        kernel.name, kernel.is_on_cpu ? "device.is_cpu() ||" : "!device.is_cpu() &&", entry);
  }
  return text;
}

std::string define_fallback(const Kernel& kernel) {
  const bool has_result = !kernel.result.empty();
  return absl::Substitute("$0 {\n  HostCall call(\"$1\", $2);\n  $3$4;\n  call.finish();\n$5}\n\n",
                          device_signature(kernel, "fallback::" + kernel.name), kernel.name,
                          tensors_by_role(kernel.arguments), has_result ? "auto returned = " : "",
                          call_cpu(kernel, kernel.arguments, "call[$0]", "call[$0]"),
                          has_result ? "  return returned;\n" : "");
}

}  // namespace at::codegen
