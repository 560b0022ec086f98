#include "aten/random.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

#include "ATen/CPUGeneratorImpl.h"
#include "ATen/core/Generator.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace {

using at::Generator;
using at::Tensor;
using at::detail::createCPUGenerator;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <typename T>
std::vector<T> elements(const Tensor& tensor) {
  const Tensor dense = tensor.contiguous();
  return {dense.data_ptr<T>(), dense.data_ptr<T>() + dense.numel()};
}

const float kDrawnBeforeMain = [] {
  at::manual_seed(1);
  return at::rand({}).item<float>();
}();

TEST(Tests, StartFromOneSeed) { EXPECT_EQ(at::detail::getDefaultCPUGenerator().current_seed(), 0); }

TEST(Generator, WorksBeforeMain) { EXPECT_EQ(kDrawnBeforeMain, 0.7576315999031067F); }

TEST(Generator, HasAStreamOfItsOwnThatCopiesShareAndClonesFork) {
  at::manual_seed(1);
  const Generator generator = at::make_generator<at::CPUGeneratorImpl>(1);
  const Generator clone = generator.clone();
  EXPECT_THAT(elements<int64_t>(at::randint(100, {2}, generator)), ElementsAre(45, 39));
  EXPECT_THAT(elements<int64_t>(at::randint(100, {2}, Generator(generator))), ElementsAre(24, 68));
  EXPECT_THAT(elements<int64_t>(at::randint(100, {2}, clone)), ElementsAre(45, 39));
  EXPECT_THAT(elements<int64_t>(at::randint(100, {2}, Generator())), ElementsAre(45, 39));
}

TEST(Generator, ReportsItsSeed) {
  const Generator generator = createCPUGenerator();
  EXPECT_EQ(generator.current_seed(), 67280421310721U);
  const uint64_t first = generator.seed();
  EXPECT_EQ(generator.current_seed(), first);
  EXPECT_NE(generator.seed(), first);
  torch::manual_seed(uint64_t{1} << 63);
  EXPECT_EQ(at::detail::getDefaultCPUGenerator().current_seed(), uint64_t{1} << 63);
}

TEST(Generator, KeepsHalfANormalPairUntilItIsSeeded) {
  const Generator generator = createCPUGenerator(1);
  const auto next = [&] { return at::randn({}, generator).item<float>(); };
  EXPECT_THAT(next(), FloatNear(0.66135216F, 1e-6F));
  generator.set_current_seed(1);
  EXPECT_THAT(next(), FloatNear(0.66135216F, 1e-6F));
  EXPECT_THAT(next(), FloatNear(0.26692411F, 1e-6F));
}

TEST(GeneratorState, ResumesAtAnyPosition) {
  for (const int64_t drawn : {0, 1, 619, 620, 621, 623, 624, 625, 2000}) {
    for (const int64_t normals : {0, 1}) {
      SCOPED_TRACE(testing::Message() << drawn << " uniform and " << normals << " normal samples");
      const Generator original = createCPUGenerator(3);
      at::rand({drawn}, original);
      at::randn({normals}, original);
      const Generator resumed = createCPUGenerator(4);
      at::randn({1}, resumed);
      resumed.set_state(original.get_state());
      EXPECT_EQ(resumed.current_seed(), 3);
      EXPECT_TRUE(at::equal(resumed.get_state(), original.get_state()));
      EXPECT_TRUE(at::equal(at::randn({3}, resumed), at::randn({3}, original)));
      EXPECT_TRUE(at::equal(at::rand({700}, resumed), at::rand({700}, original)));
    }
  }
}

// The expected words are those of torch.get_rng_state().
TEST(GeneratorState, HasTheLayoutOfLibtorch) {
  const Generator generator = createCPUGenerator((uint64_t{1} << 40) + 7);
  const auto words = [&](size_t first, size_t count) {
    const Tensor state = generator.get_state();
    const auto* begin = static_cast<const uint32_t*>(state.data_ptr()) + first;
    return std::vector<uint32_t>(begin, begin + count);
  };
  ASSERT_THAT(generator.get_state().sizes(), ElementsAre(5056));
  EXPECT_THAT(words(0, 10), ElementsAre(7, 256, 1, 1, 0, 0, 7, 0, 4097098180, 0));
  at::rand({3}, generator);
  at::randn({1}, generator);
  EXPECT_THAT(words(0, 10), ElementsAre(7, 256, 618, 1, 7, 0, 2022286329, 0, 1444425037, 0));
  EXPECT_THAT(words(1252, 12),
              ElementsAre(4033246365, 0, 0, 0, testing::_, 1072704839, 0, 0, 1, 0, 0, 0));
}

TEST(GeneratorState, IsCheckedBeforeAnythingChanges) {
  const Generator generator = createCPUGenerator(5);
  const Tensor good = generator.get_state();
  const auto with_byte = [&](int64_t index, uint8_t value) {
    Tensor state = createCPUGenerator(6).get_state();
    state.data_ptr<uint8_t>()[index] = value;
    return state;
  };
  const Tensor bad_states[] = {
      Tensor(),
      good.to(at::kInt),
      at::empty({5055}, at::kByte),
      at::empty_strided({5056}, {0}, at::kByte),
      with_byte(8, 0),
      with_byte(9, 3),
      with_byte(11, 255),
      with_byte(12, 0),
      with_byte(17, 3),
  };
  for (const Tensor& state : bad_states) {
    EXPECT_THAT([&] { generator.set_state(state); },
                ThrowsMessage<c10::Error>(HasSubstr("set_state")));
    EXPECT_TRUE(at::equal(generator.get_state(), good));
  }
}

TEST(Generator, GivesEachDrawToOneThread) {
  constexpr int64_t kThreads = 4;
  constexpr int64_t kCalls = 2000;
  constexpr int64_t kPerCall = 37;
  const Generator shared = createCPUGenerator(8);
  std::vector<float> drawn(kThreads * kCalls * kPerCall);
  {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int64_t t = 0; t < kThreads; ++t) {
      threads.emplace_back([&, t] {
        for (int64_t call = t * kCalls; call < (t + 1) * kCalls; ++call) {
          std::ranges::copy(elements<float>(at::rand({kPerCall}, shared)), &drawn[call * kPerCall]);
        }
      });
    }
  }
  auto expected = elements<float>(at::rand({std::ssize(drawn)}, createCPUGenerator(8)));
  std::ranges::sort(drawn);
  std::ranges::sort(expected);
  EXPECT_TRUE(drawn == expected);
}

TEST(RandomOperators, DrawNothingWhenTheyThrow) {
  const Generator generator = createCPUGenerator(9);
  const Tensor before = generator.get_state();
  const Tensor x = at::empty({4}).fill_(2);
  const std::function<void()> calls[] = {
      [&] { x.uniform_(2, 1, generator); },        [&] { x.normal_(0, -1, generator); },
      [&] { x.exponential_(0, generator); },       [&] { x.random_(3, 3, generator); },
      [&] { x.bernoulli_(x.clone(), generator); }, [&] { x.multinomial(5, false, generator); },
  };
  for (const auto& call : calls) {
    EXPECT_THROW(call(), c10::Error);
    EXPECT_THAT(elements<float>(x), ElementsAre(2, 2, 2, 2));
    EXPECT_TRUE(at::equal(generator.get_state(), before));
  }
}

TEST(Dropout, DropsTheSameInPlace) {
  const Tensor x = at::rand({5, 7, 3}).add_(1);
  const auto seeded = [&](auto drop) {
    at::manual_seed(2);
    return Tensor(drop(x.clone(), 0.4, /*train=*/true));
  };
  EXPECT_FALSE(at::equal(seeded(at::dropout_), x));
  EXPECT_TRUE(at::equal(seeded(at::dropout_), seeded(at::dropout)));
  EXPECT_TRUE(at::equal(seeded(at::feature_dropout_), seeded(at::feature_dropout)));
}

TEST(Dropout, LeavesItsInputAloneOutsideTraining) {
  const Tensor leaf = torch::rand({3}, torch::requires_grad());
  EXPECT_TRUE(at::dropout(leaf, 0.5, /*train=*/false).is_same(leaf));
  const int64_t version = leaf._version();
  at::dropout_(leaf, 0.5, /*train=*/false);
  EXPECT_EQ(leaf._version(), version);
}

}  // namespace
