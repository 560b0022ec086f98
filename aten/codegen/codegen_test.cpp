#include <stdexcept>
#include <string>
#include <vector>

#include "aten/codegen/emit.h"
#include "aten/codegen/forms.h"
#include "aten/codegen/schema.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace at::codegen {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

Files generate(const std::string& schema) {
  const Family family = parse_family("demo", schema);
  Files files;
  emit_operators(family, files);
  emit_cpu_kernels(family, files);
  emit_api({family}, files);
  emit_table({family}, files);
  return files;
}

TEST(Schema, ReadsAnOperator) {
  const Family family = parse_family("demo", R"(
    # A comment.
    add.Scalar(Tensor self, Scalar other, int[]? dim=None, str mode="a") -> Tensor : out wraps=other
    plus(Tensor self) -> (Tensor, Tensor) : calls=add  # Another.
  )");
  ASSERT_EQ(family.operators.size(), 2);
  const Operator& add = family.operators[0];
  EXPECT_EQ(add.full_name(), "add.Scalar");
  EXPECT_THAT(
      add.arguments,
      ElementsAre(FieldsAre("Tensor", "self", ""), FieldsAre("Scalar", "other", ""),
                  FieldsAre("int[]?", "dim", "std::nullopt"), FieldsAre("str", "mode", "\"a\"")));
  EXPECT_THAT(add.flags, ElementsAre("out"));
  EXPECT_THAT(add.wrapped, ElementsAre("other"));
  EXPECT_EQ(family.operators[1].result, "(Tensor, Tensor)");
  EXPECT_EQ(family.operators[1].callee, "add");
}

TEST(Schema, ReadsKernels) {
  const Family family = parse_family("demo", R"(
    include "demo/plan.h"
    exp(Tensor self) -> Tensor : simd
    kernel count(Tensor self, `const Plan&` plan) -> int
  )");
  EXPECT_THAT(family.kernel_includes, ElementsAre("\"demo/plan.h\""));
  ASSERT_EQ(family.kernels.size(), 2);
  EXPECT_TRUE(family.kernels[0].is_simd);
  EXPECT_THAT(family.kernels[0].arguments,
              ElementsAre(FieldsAre("Tensor!", "out", ""), FieldsAre("Tensor", "self", "")));
  EXPECT_FALSE(family.kernels[1].is_simd);
  EXPECT_EQ(family.kernels[1].arguments[1].type, "`const Plan&`");
}

TEST(Schema, NamesTheLineOfAMistake) {
  const struct {
    std::string line, problem;
  } mistakes[] = {
      {"f -> Tensor", "parentheses"},
      {"f(Tensor) -> Tensor", "a type and a name"},
      {"f(Tenser self) -> Tensor", "unknown type: Tenser"},
      {"f(Tensor self) -> long", "unknown type: long"},
      {"f(Tensor self) -> Tensor : fast", "unknown flag: fast"},
      {"f(Tensor input) -> Tensor : method", "`Tensor self`"},
      {"f_(int n) -> Tensor", "must take a Tensor first"},
      {"f(Tensor self) -> (Tensor, Tensor) : direct", "returns one Tensor"},
      {"f(Tensor self, int n) -> Tensor : wraps=n", "no Scalar argument: n"},
      {"kernel first(Tensor self)", "a second kernel is named first"},
      {"kernel f(Tensor out)", "mark what the kernel writes"},
      {"kernel f(Tensor! out) : fast", "unknown flag: fast"},
      {"first(Tensor self, int n) -> Tensor", "a second public operator is named first"},
  };
  for (const auto& [line, problem] : mistakes) {
    SCOPED_TRACE(line);
    const std::string schema = "first(Tensor self) -> Tensor : kernel\n" + line;
    EXPECT_THAT([&] { parse_family("demo", schema); },
                testing::ThrowsMessage<std::invalid_argument>(
                    testing::AllOf(testing::StartsWith("demo.ops:2: "), HasSubstr(problem))));
  }
}

TEST(Forms, FollowTheFlags) {
  const struct {
    std::string line;
    std::vector<std::string> forms;
  } rows[] = {
      {"f(Tensor self) -> Tensor", {"f"}},
      {"f(Tensor self) -> Tensor : method inplace out", {"f", ".f", ".f_", "f_out"}},
      {"f(Tensor self) -> Tensor : method_only inplace_function", {".f", "f_"}},
      {"f_(Tensor self) -> Tensor : method", {"f_", ".f_"}},
      {"f(Tensor self) -> Tensor : internal", {}},
  };
  for (const auto& [line, want] : rows) {
    std::vector<std::string> forms;
    for (const Form& form : forms_of(parse_family("demo", line).operators[0])) {
      forms.push_back((form.is_method ? "." : "") + form.name);
    }
    EXPECT_EQ(forms, want) << line;
  }
}

TEST(Generator, DeclaresPublicFormsWithTheirDefaults) {
  Files files = generate(R"(
    top(Tensor self, int k=1) -> (Tensor, Tensor) : method out
    ones(int[] size, Options options={}) -> Tensor : out
  )");
  EXPECT_THAT(files["tensor_methods.h"],
              HasSubstr("std::tuple<Tensor, Tensor> top(int64_t k = 1) const;"));
  EXPECT_THAT(files["functions.h"],
              HasSubstr("std::tuple<Tensor&, Tensor&> top_out(Tensor& out0, Tensor& out1, "
                        "const Tensor& self, int64_t k = 1);"));
  EXPECT_THAT(files["functions.h"], HasSubstr("Tensor& ones_out(Tensor& out, IntArrayRef size);"));
  EXPECT_THAT(files["torch_factories.h"], HasSubstr(" ones("));
  EXPECT_THAT(files["torch_factories.h"], Not(HasSubstr(" top(")));
}

TEST(Generator, DeclaresOtherSpellingsWithoutDefaults) {
  const std::string functions = generate(R"(
    top(Tensor self, int k=1) -> (Tensor, Tensor) : out
    ones(int n, Options options={}, int last=0) -> Tensor
  )")["functions.h"];
  EXPECT_THAT(functions,
              HasSubstr(" top_outf(const Tensor& self, int64_t k, Tensor& out0, Tensor& out1);"));
  EXPECT_THAT(functions, HasSubstr(" ones(int64_t n, std::optional<ScalarType> dtype, "
                                   "std::optional<Layout> layout, std::optional<Device> device, "
                                   "std::optional<bool> pin_memory, int64_t last);"));
}

TEST(Generator, MakesAMissingOperatorThrow) {
  Files files = generate("f(Tensor self) -> Tensor : missing");
  EXPECT_THAT(files["demo_forms.cpp"], HasSubstr("fail_missing(\"f\")"));
  EXPECT_THAT(files["demo_ops.h"], Not(HasSubstr(" f(")));
}

TEST(Generator, BoxesEachFormAndSortsTheTable) {
  const std::string table = generate(R"(
    pick.self(Tensor mask, Tensor self, int[] dim=1) -> Tensor : method out
    abs(Tensor self) -> Tensor
    hidden(Tensor self) -> Tensor : internal
  )")["operator_table.cpp"];
  EXPECT_THAT(table,
              HasSubstr("frame.tensor(1).pick(frame.tensor(0), frame.get<IntArrayRef>(2, 1))"));
  EXPECT_THAT(table, HasSubstr("at::pick_out(frame.output(0), frame.tensor(0), frame.tensor(1),"));
  EXPECT_THAT(table.substr(table.find("{\"abs\", ")), HasSubstr("{\"pick.self\", "));
  EXPECT_THAT(table, Not(HasSubstr("hidden")));
}

TEST(Generator, GivesABackEndItsOwnKernelsAndFallbacksForTheRest) {
  const Family family = parse_family("demo", R"(
    kernel own(Tensor! out, Tensor? bias, bool flag)
    kernel other(Tensor! out)
    kernel fused(Tensor! out) : optional
  )");
  Files files;
  emit_backend({family}, "chip", "# A comment.\r\n own # Another.\r\n", files);
  EXPECT_THAT(files["demo.h"],
              HasSubstr("void own(const Tensor& out, const Tensor& bias, bool flag);"));
  EXPECT_THAT(files["demo.h"], Not(HasSubstr("other")));
  EXPECT_THAT(files["tables.cpp"],
              testing::ContainsRegex("at::chip::own,\\s+devices::fallback::other,\\s+nullptr,"));
  EXPECT_THAT([&] { emit_backend({family}, "chip", "own\nrenamed", files); },
              testing::ThrowsMessage<std::invalid_argument>(HasSubstr("schema lacks: renamed")));
}

TEST(Generator, AsksNothingOfTheCpuForADevicesKernel) {
  const Files files = generate("device fused(Tensor! out)");
  EXPECT_THAT(files.at("demo_kernels.h"), Not(HasSubstr("fused")));
  EXPECT_THAT(files.at("demo_ops.h"), Not(HasSubstr("cpu::fused")));
  EXPECT_THAT(files.at("demo_ops.h"),
              testing::ContainsRegex("has_fused.Device device. .\\s+return !device.is_cpu"));
}

// Otherwise each operator that is written would rebuild everything.
TEST(Generator, LeavesSharedFilesAloneWhenAnOperatorIsDefined) {
  Files before = generate("f(Tensor self) -> Tensor : method inplace out missing");
  Files after = generate(R"(
    f(Tensor self) -> Tensor : method inplace out direct self_unsaved simd
    g(Tensor self) -> Tensor : internal
    kernel h(Tensor! out)
  )");
  for (const char* name :
       {"functions.h", "tensor_methods.h", "torch_factories.h", "operator_table.cpp"}) {
    EXPECT_EQ(before.at(name), after.at(name)) << name;
  }
  EXPECT_NE(before.at("demo_ops.h"), after.at("demo_ops.h"));
}

}  // namespace
}  // namespace at::codegen
