#include <algorithm>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "ATen/core/ivalue.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace c10 {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(IValue, KnowsItsKindTypeAndText) {
  Dict<std::string, double> dict;
  dict.insert("b", 0.5);
  dict.insert("a", 2);
  struct Case {
    IValue value;
    const char *kind, *type, *text;
  };
  const Case cases[] = {
      {{}, "None", "NoneType", "None"},
      {7, "Int", "int", "7"},
      {-2.0, "Double", "float", "-2."},
      {true, "Bool", "bool", "True"},
      {"word", "String", "str", "word"},
      {Device("cuda:1"), "Device", "Device", "cuda:1"},
      {std::tuple(1), "Tuple", "Tuple[int]", "(1,)"},
      {std::tuple(1, "x"), "Tuple", "Tuple[int, str]", "(1, x)"},
      {std::vector<int64_t>{2, 3}, "GenericList", "List[int]", "[2, 3]"},
      {dict, "GenericDict", "Dict[str, float]", "{b: 0.5, a: 2.}"},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.text);
    EXPECT_EQ(c.value.tagKind(), c.kind);
    EXPECT_EQ(c.value.type()->annotation_str(), c.type);
    EXPECT_EQ(str(c.value), c.text);
    for (const Case& other : cases) EXPECT_EQ(c.value.deepcopy() == other.value, &c == &other);
  }
}

TEST(IValue, ConvertsBackToNestedTypes) {
  using Nested = std::tuple<std::optional<int64_t>, std::vector<std::string>, bool>;
  const Nested nested{std::nullopt, {"a", "b"}, true};
  EXPECT_EQ(IValue(nested).to<Nested>(), nested);
}

TEST(IValue, RejectsTheWrongKind) {
  EXPECT_THAT([] { IValue(1).toDouble(); },
              ThrowsMessage<Error>(HasSubstr("Expected Double but got Int")));
  EXPECT_THROW(IValue(std::vector<double>{1}).toIntList(), TypeError);
  EXPECT_THROW(impl::GenericDict(AnyType::get(), AnyType::get()).insert(std::tuple(1), 1),
               TypeError);
}

TEST(IValue, RefusesToPrintAListThatHoldsItself) {
  const impl::GenericList list(AnyType::get());
  list.push_back(list);
  EXPECT_THAT([&] { str(IValue(list)); }, ThrowsMessage<Error>(HasSubstr("nested")));
  list.clear();
}

TEST(List, CopiesShareAndCopyDoesNot) {
  List<int64_t> list({3, 1, 2});
  const List<int64_t> separate = list.copy();
  IValue(list).toIntList().push_back(0);
  list[0] = 5;
  std::sort(list.begin(), list.end());
  EXPECT_THAT(list.vec(), ElementsAre(0, 1, 2, 5));
  EXPECT_THAT(separate.vec(), ElementsAre(3, 1, 2));
  EXPECT_THROW(list.get(4), std::out_of_range);
}

TEST(Dict, AgreesWithAListOfPairs) {
  std::mt19937 random(1);
  const Dict<int64_t, int64_t> dict;
  std::vector<std::pair<int64_t, int64_t>> model;
  for (int64_t step = 0; step < 2000; ++step) {
    const int64_t key = random() % 40;
    const auto found = std::ranges::find(model, key, &std::pair<int64_t, int64_t>::first);
    const bool exists = found != model.end();
    if (random() % 3 == 0) {
      ASSERT_EQ(dict.erase(key), exists);
      if (exists) model.erase(found);
    } else {
      ASSERT_EQ(dict.insert_or_assign(key, step).second, !exists);
      (exists ? *found : model.emplace_back()) = {key, step};
    }
    std::vector<std::pair<int64_t, int64_t>> entries;
    for (const auto& entry : dict) entries.emplace_back(entry.key(), entry.value());
    ASSERT_EQ(entries, model);
  }
}

}  // namespace
}  // namespace c10
