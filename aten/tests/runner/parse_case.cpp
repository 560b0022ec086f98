#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "aten/tests/runner/case.h"
#include "aten/tests/runner/noise.h"

namespace at::cases {
namespace {

using Json = nlohmann::json;

ScalarType dtype_of(const Json& json) { return parse_dtype(json.at("dtype").get<std::string>()); }

Elements decode(const Json& text, ScalarType dtype) {
  Elements elements{dtype, ""};
  if (!absl::Base64Unescape(text.get_ref<const std::string&>(), &elements.bytes)) {
    throw std::invalid_argument("a case holds malformed base64");
  }
  return elements;
}

int64_t storage_size(const Operand& operand) {
  int64_t size = operand.offset + 1;
  if (product(operand.sizes) == 0) return size;
  for (size_t dim = 0; dim < operand.sizes.size(); ++dim) {
    size += (operand.sizes[dim] - 1) * operand.strides[dim];
  }
  return size;
}

template <typename Wide>
std::vector<Wide> decode_wide(const Json& text) {
  if constexpr (std::is_same_v<Wide, double>) {
    return decode(text, c10::kDouble).reals();
  } else {
    return decode(text, c10::kLong).integers();
  }
}

// aten/tests/harness/operands.py describes the recipes.
template <typename Wide>
std::vector<Wide> follow_recipe(const Json& recipe, int64_t count) {
  if (recipe.contains("data")) return decode_wide<Wide>(recipe["data"]);
  std::vector<Wide> values(count);
  if (recipe.contains("ramp")) {
    const Sizes ramp = recipe["ramp"];
    for (int64_t i = 0; i < count; ++i) {
      values[i] = static_cast<Wide>((ramp[0] + i * ramp[1]) % ramp[2]);
    }
    return values;
  }
  const int64_t seed = recipe.at("seed");
  const double low = recipe.at("range")[0];
  const double high = recipe.at("range")[1];
  const double step = recipe.value("step", 0.0);
  for (int64_t i = 0; i < count; ++i) {
    const double value = noise_uniform(seed + i) * (high - low) + low;
    values[i] = static_cast<Wide>(step == 0 ? value : std::floor(value / step) * step);
  }
  if (recipe.contains("specials")) {
    const std::vector<Wide> specials = decode_wide<Wide>(recipe["specials"]);
    const int64_t every = recipe.at("every");
    for (int64_t i = 0; i < count; ++i) {
      const int64_t pick = noise_pick(seed + i);
      if (pick % every == 0) values[i] = specials[pick / every % specials.size()];
    }
  }
  return values;
}

Operand parse_operand(const Json& json) {
  Operand operand;
  const ScalarType dtype = dtype_of(json);
  operand.sizes = json.at("sizes").get<Sizes>();
  if (json.contains("parts")) {
    operand.storage.dtype = dtype;
    for (const Json& part : json["parts"]) operand.parts.push_back(parse_operand(part));
    operand.coalesce = json.at("coalesce");
    return operand;
  }
  operand.strides = json.value("strides", contiguous_strides(operand.sizes));
  operand.offset = json.value("offset", int64_t{0});
  const int64_t count = storage_size(operand);
  operand.storage = c10::isFloatingType(dtype)
                        ? Elements::of(follow_recipe<double>(json, count), dtype)
                        : Elements::of(follow_recipe<int64_t>(json, count), dtype);
  return operand;
}

Literal parse_literal(const Json& json) {
  if (json.is_null()) return std::monostate();
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (!json.empty() && json[0].is_number_float()) return json.get<std::vector<double>>();
  return json.get<Sizes>();
}

Answer parse_answer(const Json& json) {
  Answer answer;
  if (json.is_string()) answer.kind = Answer::Kind::kUnchecked;
  if (!json.is_object()) return answer;
  answer.kind = json.contains("sparse") ? Answer::Kind::kSparse : Answer::Kind::kStrided;
  answer.dtype = dtype_of(json);
  answer.sizes = json.at("sizes").get<Sizes>();
  if (json.contains("strides")) {
    const Json& strides = json["strides"];
    answer.strides = strides.is_string() ? contiguous_strides(answer.sizes) : strides.get<Sizes>();
  }
  if (json.contains("alias")) answer.alias = json["alias"].get<int64_t>();
  answer.offset = json.value("offset", int64_t{0});
  if (json.contains("values")) answer.values = decode(json["values"], answer.dtype);
  if (json.contains("sum")) answer.weighted_sum = json["sum"].get<double>();
  answer.scale = json.value("scale", 1.0);
  if (json.contains("crc")) answer.crc = json["crc"].get<uint32_t>();
  return answer;
}

template <typename T>
std::map<int64_t, T> parse_by_index(const Json& json, const char* key, T (*parse)(const Json&)) {
  std::map<int64_t, T> items;
  if (!json.contains(key)) return items;
  for (const auto& [index, item] : json[key].get_ref<const Json::object_t&>()) {
    items.emplace(std::stoll(index), parse(item));
  }
  return items;
}

Outcome parse_outcome(const Json& json) {
  Outcome outcome;
  if (json.contains("throws")) outcome.error = json["throws"].get<std::string>();
  outcome.error_class = json.value("class", "");
  if (json.contains("results")) {
    for (const Json& result : json["results"]) outcome.results.push_back(parse_answer(result));
  }
  outcome.mutated = parse_by_index(json, "mutated", parse_answer);
  return outcome;
}

Gradient parse_gradient(const Json& json) {
  return {json.at("wrt").get<Sizes>(), parse_by_index(json, "cotangents", parse_operand),
          json.value("constant", Sizes()), parse_outcome(json), json.contains("twice")};
}

template <typename T>
std::optional<T> parse_if_present(const Json& json, const char* key, T (*parse)(const Json&)) {
  return json.contains(key) ? std::optional<T>(parse(json[key])) : std::nullopt;
}

}  // namespace

ScalarType parse_dtype(std::string_view name) {
  static constexpr std::pair<std::string_view, ScalarType> kNames[] = {
      {"float32", c10::kFloat}, {"float64", c10::kDouble},    {"int64", c10::kLong},
      {"float16", c10::kHalf},  {"bfloat16", c10::kBFloat16}, {"int32", c10::kInt},
      {"int16", c10::kShort},   {"int8", c10::kChar},         {"uint8", c10::kByte},
      {"bool", c10::kBool},
  };
  for (const auto& [spelling, dtype] : kNames) {
    if (spelling == name) return dtype;
  }
  throw std::invalid_argument(absl::StrCat("unknown dtype: ", name));
}

Case parse_case(std::string_view line) {
  const Json json = Json::parse(line);
  Case test;
  test.id = json.at("id");
  for (const Json& input : json.at("inputs")) test.inputs.push_back(parse_operand(input));
  for (const auto& [name, value] : json.at("arguments").get_ref<const Json::object_t&>()) {
    test.arguments.emplace(name, parse_literal(value));
  }
  if (json.contains("seed")) test.seed = json["seed"].get<uint64_t>();

  test.main = parse_if_present(json, "main", parse_outcome);
  test.in_place = parse_if_present(json, "in_place", parse_outcome);
  test.out = parse_if_present(json, "out", parse_outcome);
  if (test.out) {
    for (const Json& name : json.at("out_dtypes")) {
      test.out_dtypes.push_back(parse_dtype(name.get<std::string>()));
    }
  }
  test.gradient = parse_if_present(json, "gradient", parse_gradient);
  test.in_place_gradient = parse_if_present(json, "in_place_gradient", parse_gradient);

  test.tolerance = json.value("tolerance", 1.0);
  test.gradient_tolerance = json.value("gradient_tolerance", std::max(test.tolerance, 1.0));
  test.relative = json.value("relative", false);
  test.finite_differences = json.value("finite_differences", Sizes{1, 2});
  test.layout_matters = json.value("layout_matters", false);
  test.same_bits = json.value("same_bits", false);
  return test;
}

std::string operator_of(std::string_view line) {
  constexpr std::string_view kOpening = R"({"id":")";
  if (!line.starts_with(kOpening)) throw std::invalid_argument("a case must begin with its id");
  return std::string(line.substr(kOpening.size(), line.find('/') - kOpening.size()));
}

std::vector<std::string> read_lines(const std::string& path) {
  gzFile file = gzopen(path.c_str(), "rb");
  if (file == nullptr) throw std::runtime_error("cannot open " + path);
  std::string text;
  std::array<char, 1 << 16> chunk{};
  int count = 0;
  while ((count = gzread(file, chunk.data(), chunk.size())) > 0) text.append(chunk.data(), count);
  if (gzclose(file) != Z_OK || count < 0) throw std::runtime_error("cannot read " + path);
  return absl::StrSplit(text, '\n', absl::SkipEmpty());
}

}  // namespace at::cases
