#include "aten/codegen/schema.h"

#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "aten/codegen/cpp_text.h"
#include "aten/codegen/files.h"

namespace at::codegen {
namespace {

constexpr std::string_view kFlags[] = {
    "method",       "method_only", "inplace", "inplace_function",
    "out",          "internal",    "direct",  "exact_out",
    "typed_by_out", "view",        "bare",    "sparse",
    "self_unsaved", "kernel",      "simd",    "missing",
};

void require(bool condition, std::string_view problem, std::string_view detail = "") {
  if (!condition) throw std::invalid_argument(absl::StrCat(problem, detail));
}

std::string trimmed(std::string_view text) { return std::string(absl::StripAsciiWhitespace(text)); }

std::pair<std::string, std::string> split_once(std::string_view text, std::string_view separator) {
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(text, absl::MaxSplits(absl::ByString(separator), 1));
  return {trimmed(parts.first), trimmed(parts.second)};
}

Argument parse_argument(std::string_view text) {
  const auto [declaration, default_value] = split_once(text, "=");
  const size_t space = declaration.rfind(' ');
  require(space != std::string::npos, "expected a type and a name in: ", text);
  Argument argument{declaration.substr(0, space), declaration.substr(space + 1),
                    default_value == "None" ? "std::nullopt" : default_value};
  parameter_type(argument.type);
  return argument;
}

Signature parse_signature(std::string_view text) {
  const auto [call, result] = split_once(text, "->");
  auto [name, arguments] = split_once(call, "(");
  require(arguments.ends_with(')'), "expected arguments in parentheses");
  arguments.pop_back();
  Signature signature{name, {}, result};
  for (const std::string_view argument : absl::StrSplit(arguments, ", ", absl::SkipWhitespace())) {
    signature.arguments.push_back(parse_argument(argument));
  }
  result_type(result);
  return signature;
}

void check_flags(const Operator& op) {
  const auto has_argument = [&](std::string_view type, std::string_view name) {
    return std::ranges::any_of(op.arguments, [&](const Argument& argument) {
      return argument.type == type && argument.name == name;
    });
  };
  if (op.has("method") || op.has("method_only") || op.has("inplace")) {
    require(has_argument("Tensor", "self"), "a method needs the argument `Tensor self`");
  }
  if (op.has("inplace") || op.has("inplace_function") || op.is_in_place_only()) {
    require(!op.arguments.empty() && op.arguments[0].type == "Tensor" && op.result == "Tensor",
            "an in-place form must take a Tensor first and return one");
  }
  require(!op.is_direct() || op.result == "Tensor", "a direct operator returns one Tensor");
  for (const std::string& name : op.wrapped) {
    require(has_argument("Scalar", name), "wraps= names no Scalar argument: ", name);
  }
}

Operator parse_operator(std::string_view line) {
  const auto [signature, flags] = split_once(line, " : ");
  Operator op;
  static_cast<Signature&>(op) = parse_signature(signature);
  std::tie(op.name, op.overload) = split_once(op.name, ".");
  for (std::string_view flag : absl::StrSplit(flags, ' ', absl::SkipEmpty())) {
    if (absl::ConsumePrefix(&flag, "calls=")) {
      op.callee = flag;
    } else if (absl::ConsumePrefix(&flag, "wraps=")) {
      op.wrapped = absl::StrSplit(flag, ',');
    } else {
      require(std::ranges::count(kFlags, flag) == 1, "unknown flag: ", flag);
      op.flags.emplace(flag);
    }
  }
  check_flags(op);
  return op;
}

// The kernel takes the result, already allocated, and then the operator's arguments.
Kernel kernel_of(const Operator& op) {
  Kernel kernel{{op.name, op.arguments, ""}, op.has("simd")};
  kernel.arguments.insert(kernel.arguments.begin(), {"Tensor!", "out", ""});
  return kernel;
}

Kernel parse_kernel(std::string_view line, bool is_simd) {
  const auto [signature, flag] = split_once(line, " : ");
  require(flag.empty() || flag == "optional", "unknown flag: ", flag);
  return {parse_signature(signature), is_simd, flag == "optional"};
}

void add_kernel(Family& family, Kernel kernel) {
  require(std::ranges::count(family.kernels, kernel.name, &Kernel::name) == 0,
          "a second kernel is named ", kernel.name);
  require(!kernel.result.empty() || kernel.name.starts_with("check_") ||
              std::ranges::any_of(kernel.arguments, is_written),
          "mark what the kernel writes as `Tensor!` or `Tensor!?`: ", kernel.name);
  family.kernels.push_back(std::move(kernel));
}

void parse_line(std::string_view line, Family& family) {
  const auto [keyword, rest] = split_once(line, " ");
  if (keyword == "include") {
    family.kernel_includes.push_back(rest);
  } else if (keyword == "kernel" || keyword == "simd") {
    add_kernel(family, parse_kernel(rest, keyword == "simd"));
  } else if (keyword == "device") {
    add_kernel(family, {parse_signature(rest), /*is_simd=*/false, /*is_optional=*/true,
                        /*is_on_cpu=*/false});
  } else {
    const Operator& op = family.operators.emplace_back(parse_operator(line));
    const auto is_namesake = [&](const Operator& other) {
      return !other.has("internal") && other.full_name() == op.full_name();
    };
    require(std::ranges::count_if(family.operators, is_namesake) <= 1,
            "a second public operator is named ", op.full_name());
    if (op.has("kernel") || op.has("simd")) add_kernel(family, kernel_of(op));
  }
}

}  // namespace

Family parse_family(std::string_view name, std::string_view text) {
  Family family;
  family.name = name;
  int number = 0;
  for (const std::string_view raw_line : absl::StrSplit(text, '\n')) {
    ++number;
    const std::string line = split_once(raw_line, "#").first;
    if (line.empty()) continue;
    try {
      parse_line(line, family);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(absl::StrCat(name, ".ops:", number, ": ", error.what()));
    }
  }
  return family;
}

Family read_family(const std::string& path) {
  return parse_family(std::filesystem::path(path).stem().string(), read_file(path));
}

}  // namespace at::codegen
