#include <set>
#include <stdexcept>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "aten/codegen/cpp_text.h"
#include "aten/codegen/emit.h"
#include "aten/codegen/kernel_text.h"

namespace at::codegen {
namespace {

// "UnaryKernels"
std::string table_type(const Family& family) {
  std::string name = family.name + "Kernels";
  name[0] = absl::ascii_toupper(name[0]);
  return name;
}

std::set<std::string> listed_names(std::string_view list) {
  std::set<std::string> names;
  for (const std::string_view line : absl::StrSplit(list, '\n')) {
    const std::string_view name = absl::StripAsciiWhitespace(line.substr(0, line.find('#')));
    if (!name.empty()) names.emplace(name);
  }
  return names;
}

}  // namespace

void emit_device_interface(const std::vector<Family>& families, Files& files) {
  std::string types;
  std::string members;
  std::string fallbacks;
  std::vector<std::string> includes{"\"aten/devices/host_call.h\""};
  for (const Family& family : families) {
    std::string entries;
    std::string declarations;
    for (const Kernel& kernel : family.kernels) {
      absl::StrAppend(&entries, "  ", device_signature(kernel, "(*" + kernel.name + ")"), ";\n");
      if (!kernel.is_on_cpu) continue;
      absl::StrAppend(&declarations, device_signature(kernel, kernel.name), ";\n");
      fallbacks += define_fallback(kernel);
    }
    files[family.name + "_device.h"] = header_text(
        {generated_path(family, "_kernels.h"), "\"aten/tensor.h\""}, "at::devices",
        absl::Substitute(
            "struct $0 {\n$1};\n\nnamespace fallback {\n\n$2\n}  // namespace fallback\n",
            table_type(family), entries, declarations));
    includes.push_back(generated_path(family, "_device.h"));
    absl::StrAppend(&types, "struct ", table_type(family), ";\n");
    absl::StrAppend(&members, "  const ", table_type(family), "* ", family.name, ";\n");
  }
  files["kernel_tables.h"] = header_text(
      {}, "at::devices", absl::StrCat(types, "\nstruct KernelTables {\n", members, "};\n"));
  files["fallbacks.cpp"] = source_text(includes, "at::devices", fallbacks);
}

void emit_backend(const std::vector<Family>& families, std::string_view name,
                  std::string_view provided, Files& files) {
  const std::string name_space = absl::StrCat("at::", name);
  std::set<std::string> unseen = listed_names(provided);
  std::vector<std::string> includes{"\"tables.h\""};
  std::string tables;
  std::string addresses;
  for (const Family& family : families) {
    std::string declarations;
    std::string entries;
    for (const Kernel& kernel : family.kernels) {
      std::string entry = kernel.is_optional ? "nullptr" : "devices::fallback::" + kernel.name;
      if (unseen.erase(kernel.name) > 0) {
        absl::StrAppend(&declarations, device_signature(kernel, kernel.name), ";\n");
        entry = absl::StrCat(name_space, "::", kernel.name);
      }
      absl::StrAppend(&entries, "    ", entry, ",\n");
    }
    files[family.name + ".h"] =
        header_text({generated_path(family, "_device.h")}, name_space, declarations);
    includes.push_back(absl::StrCat("\"", family.name, ".h\""));
    absl::SubstituteAndAppend(&tables, "constexpr devices::$0 k$0{\n$1};\n\n", table_type(family),
                              entries);
    absl::StrAppend(&addresses, "    &k", table_type(family), ",\n");
  }
  if (!unseen.empty()) {
    throw std::invalid_argument(
        absl::StrCat(name, " lists kernels that the schema lacks: ", absl::StrJoin(unseen, ", ")));
  }
  files["tables.h"] = header_text({"\"aten/generated/kernel_tables.h\""}, name_space,
                                  "extern const devices::KernelTables kKernelTables;\n");
  files["tables.cpp"] =
      source_text(includes, name_space,
                  absl::StrCat(tables, "constinit const devices::KernelTables kKernelTables{\n",
                               addresses, "};\n"));
}

}  // namespace at::codegen
