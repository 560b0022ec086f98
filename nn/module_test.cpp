// What the recorded scenarios cannot show: Taper's own errors, where it departs from libtorch, and
// the ways in which programs spell their modules.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <torch/torch.h>

#include <random>

// Programs do this, so no public name may be ambiguous under it.
using namespace std;
using namespace torch;
using namespace torch::nn;
using namespace torch::indexing;

namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

struct Counter : Module {
  Tensor forward(Tensor& input) const noexcept { return input + count; }
  Tensor count = register_buffer("count", torch::ones({1}, kLong));
  Linear layer = register_module("layer", Linear(1, 1));
};

struct Wrapper : Cloneable<Wrapper> {
  Wrapper() { Wrapper::reset(); }
  void reset() override { counter = register_module("counter", make_shared<Counter>()); }
  shared_ptr<Counter> counter;
};

struct DerivedSequence : SequentialImpl {
  Tensor forward(const Tensor& input) { return SequentialImpl::forward(input); }
};

TEST(Module, ToLeavesIntegerBuffersAlone) {
  Counter counter;
  counter.to(kDouble);
  EXPECT_EQ(counter.count.scalar_type(), kLong);
  EXPECT_EQ(counter.layer->weight.scalar_type(), kDouble);
}

TEST(Module, LinearWithoutInputsGivesItsZeroBias) {
  EXPECT_TRUE(Linear(0, 2)(torch::empty({3, 0})).equal(torch::zeros({3, 2})));
}

TEST(Module, CloneCopiesTheStateOfAChildThatIsNotCloneable) {
  const Wrapper original;
  original.counter->count.fill_(5);
  const auto copy = dynamic_pointer_cast<Wrapper>(original.clone());
  original.counter->count.fill_(6);
  EXPECT_EQ(copy->counter->count.item<int64_t>(), 5);
  EXPECT_TRUE(copy->counter->layer->weight.equal(original.counter->layer->weight));
}

TEST(Module, SequentialTakesAConstForwardWithAReferenceParameter) {
  EXPECT_EQ(Sequential(Counter(), Counter())->forward(torch::zeros({1})).item<float>(), 2);
}

TEST(Module, HolderCopiesShareTheModule) {
  Linear first(1, 1);
  Linear second(first);
  EXPECT_EQ(first.get(), second.get());
  second = nullptr;
  EXPECT_TRUE(second.is_empty());
}

TEST(Module, ErrorsNameTheModuleAndTheValues) {
  const vector<pair<const char*, function<void()>>> cases = {
      {"Linear: the sizes must not be negative, got in_features=-1", [] { Linear(-1, 2); }},
      {"Linear: the input's last size must be 3, got sizes [2, 4]",
       [] { Linear(3, 2)(torch::zeros({2, 4})); }},
      {"Dropout: p must be in [0, 1], got 1.5", [] { Dropout(1.5); }},
      {"the ModuleHolder of torch::nn::LinearImpl is empty", [] { Linear(nullptr)->reset(); }},
      {"torch::nn::TanhImpl::forward: argument 0 must be a at::Tensor, got a int",
       [] { Sequential(Tanh())->forward(1); }},
      {"Parameter 'weight' is already defined", [] { Linear(1, 1)->reset(); }},
      {"is only a torch::nn::SequentialImpl", [] { Sequential(DerivedSequence())->clone(); }},
  };
  for (const auto& [message, action] : cases) {
    EXPECT_THAT(action, ThrowsMessage<c10::Error>(HasSubstr(message)));
  }
}

TEST(OrderedDict, AgreesWithAListUnderRandomEdits) {
  mt19937 random(1);
  OrderedDict<string, int> dict;
  vector<pair<string, int>> list;
  for (int step = 0; step < 500; ++step) {
    const string key = to_string(random() % 12);
    if (erase_if(list, [&](const auto& item) { return item.first == key; }) > 0) {
      dict.erase(key);
    } else {
      list.emplace_back(key, step);
      dict.insert(key, step);
    }
    ASSERT_EQ(dict.pairs(), list);
    for (const auto& [name, value] : list) ASSERT_EQ(dict[name], value);
  }
}

TEST(OptionTags, KnowTheirNames) {
  EXPECT_EQ(enumtype::get_enum_name(MSELossOptions(kSum).reduction()), "kSum");
}

}  // namespace
