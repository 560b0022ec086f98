#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "aten/codegen/cpp_text.h"
#include "aten/codegen/emit.h"

namespace at::codegen {
namespace {

// CPU kernels see arrays where operators see tensors.
std::string cpu_signature(const Kernel& kernel) {
  std::vector<Argument> parameters = kernel.arguments;
  for (Argument& parameter : parameters) {
    if (parameter.type == "Tensor[]") {
      parameter.type = "`ArrayRef<Array>`";
    } else if (parameter.type.starts_with("Tensor")) {
      parameter.type = "`const Array&`";
    } else if (parameter.type == "Generator") {
      parameter.type = "`RandomStream&`";
    }
  }
  return absl::Substitute("$0 $1($2)", result_type(kernel.result), kernel.name,
                          parameter_list(parameters, Defaults::kOmit));
}

}  // namespace

void emit_cpu_kernels(const Family& family, Files& files) {
  std::string declarations;
  std::string per_target = "#define TAPER_DECLARE_KERNELS(TARGET, NAMESPACE) namespace NAMESPACE {";
  std::string dispatchers;
  for (const Kernel& kernel : family.kernels) {
    if (!kernel.is_on_cpu) continue;
    const std::string signature = cpu_signature(kernel);
    absl::StrAppend(&declarations, signature, ";\n");
    if (!kernel.is_simd) continue;
    absl::StrAppend(&per_target, " \\\n  ", signature, ";");
    absl::SubstituteAndAppend(
        &dispatchers, "HWY_EXPORT($0);\n$1 {\n  return HWY_DYNAMIC_DISPATCH($0)($2);\n}\n\n",
        kernel.name, signature, name_list(kernel.arguments));
  }
  per_target += " }\nHWY_VISIT_TARGETS(TAPER_DECLARE_KERNELS)\n#undef TAPER_DECLARE_KERNELS\n";

  std::vector<std::string> includes = family.kernel_includes;
  includes.emplace_back("\"aten/cpu/array.h\"");
  files[family.name + "_kernels.h"] = header_text(includes, "at::cpu", declarations);
  files[family.name + "_simd.h"] = header_text(
      {generated_path(family, "_kernels.h"), "\"hwy/highway.h\""}, "at::cpu", per_target);
  files[family.name + "_dispatch.cpp"] =
      source_text({generated_path(family, "_simd.h")}, "at::cpu", dispatchers);
}

}  // namespace at::codegen
