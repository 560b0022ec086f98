#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "aten/cpu/random/distributions.h"
#include "aten/cpu/random/mt19937.h"
#include "aten/cpu/random/recorded_samples.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace at::cpu {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

// Around the vector widths, the engine's 624 words and the runs of the fills.
constexpr size_t kCounts[] = {0,   1,   3,   15,  16,   17,   31,   32,  48,
                              311, 623, 624, 625, 1248, 1249, 1263, 3001};

class Random : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(Targets, Random, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

template <typename T>
T draw_unit(Mt19937& engine) {
  return static_cast<T>(sizeof(T) == sizeof(float) ? draw_unit_float(engine)
                                                   : draw_unit_double(engine));
}

TEST_P(Random, SingleAndBulkDrawsFollowTheStandardEngine) {
  for (const uint32_t seed : {0U, 5489U, 0xffffffffU}) {
    Mt19937 engine = seeded_mt19937(seed + (uint64_t{7} << 32));
    std::mt19937 standard(seed);
    for (const size_t count : kCounts) {
      // The extra word must stay zero.
      std::vector<uint32_t> got(count + 1);
      std::vector<uint32_t> want(count + 1);
      fill_words(engine, got.data(), count);
      std::generate_n(want.begin(), count, [&] { return standard(); });
      ASSERT_EQ(got, want);
      const uint64_t first = standard();
      ASSERT_EQ(draw64(engine), first << 32 | standard());
    }
  }
}

template <typename T>
void expect_uniform_follows_single_draws() {
  Mt19937 engine = seeded_mt19937(1);
  Mt19937 model = engine;
  for (const size_t count : kCounts) {
    std::vector<T> got(count + 1);
    std::vector<T> want(count + 1);
    fill_uniform(engine, got.data(), count, T{-1}, T{3});
    std::generate_n(want.begin(), count, [&] { return draw_unit<T>(model) * 4 - 1; });
    ASSERT_EQ(got, want);
  }
}

TEST_P(Random, UniformFollowsSingleDraws) {
  expect_uniform_follows_single_draws<float>();
  expect_uniform_follows_single_draws<double>();
}

TEST_P(Random, UniformNeverReachesItsUpperBound) {
  Mt19937 engine = seeded_mt19937(2);
  std::vector<float> samples(100);
  fill_uniform(engine, samples.data(), samples.size(), 1, std::nextafter(1.0F, 2.0F));
  EXPECT_THAT(samples, testing::Each(1));
}

template <typename T>
void expect_bernoulli_follows_single_draws() {
  Mt19937 engine = seeded_mt19937(3);
  Mt19937 model = engine;
  for (const size_t count : kCounts) {
    for (int variant = 0; variant < 5; ++variant) {
      // The last two probabilities are decided by the lowest bit of the first draw.
      Mt19937 ahead = model;
      const double first = draw_unit_double(ahead);
      const double probabilities[] = {0, 0.3, 1, first, std::nextafter(first, 1.0)};
      const double probability = probabilities[variant];
      std::vector<T> got(count + 1);
      std::vector<T> want(count + 1);
      fill_bernoulli(engine, got.data(), count, probability);
      std::generate_n(want.begin(), count, [&] { return draw_unit_double(model) < probability; });
      ASSERT_EQ(got, want) << probability;
    }
  }
}

TEST_P(Random, BernoulliFollowsSingleDraws) {
  expect_bernoulli_follows_single_draws<uint8_t>();
  expect_bernoulli_follows_single_draws<float>();
  expect_bernoulli_follows_single_draws<double>();
}

template <typename T>
void expect_normal_follows_box_muller() {
  Mt19937 engine = seeded_mt19937(4);
  Mt19937 model = engine;
  const auto draw = [&] { return draw_unit<T>(model); };
  const auto transform_block = [](double* block) {
    for (size_t j = 0; j < 8; ++j) {
      const double radius = std::sqrt(-2 * std::log(1 - block[j]));
      const double angle = 2 * std::numbers::pi * block[j + 8];
      block[j] = radius * std::cos(angle);
      block[j + 8] = radius * std::sin(angle);
    }
  };
  for (const size_t count : kCounts) {
    if (count < 16) continue;
    std::vector<double> want(count + 1);
    std::generate_n(want.begin(), count, draw);
    for (size_t i = 0; i + 16 <= count; i += 16) transform_block(&want[i]);
    if (count % 16 != 0) {
      std::generate_n(&want[count - 16], 16, draw);
      transform_block(&want[count - 16]);
    }
    std::vector<T> got(count + 1);
    std::optional<double> spare;
    fill_normal(engine, spare, got.data(), count, 0, 1);
    ASSERT_THAT(got, Pointwise(DoubleNear(20 * std::numeric_limits<T>::epsilon()), want));
  }
}

TEST_P(Random, NormalFollowsBoxMuller) {
  expect_normal_follows_box_muller<float>();
  expect_normal_follows_box_muller<double>();
}

struct Recording {
  std::span<const double> uniform, few_normal, normal, long_normal_end, bernoulli;
};

template <typename T>
void expect_recorded(Mt19937& engine, std::optional<double>& spare, const Recording& want,
                     bool fused) {
  constexpr double kEpsilon = std::numeric_limits<T>::epsilon();
  std::vector<T> got(want.uniform.size());
  fill_uniform(engine, got.data(), got.size(), static_cast<T>(-0.3), static_cast<T>(0.7123));
  EXPECT_THAT(got, Pointwise(DoubleNear(fused ? 0 : kEpsilon), want.uniform));
  for (const auto normal : {want.few_normal, want.normal}) {
    got.resize(normal.size());
    fill_normal(engine, spare, got.data(), got.size(), 1, 2);
    EXPECT_THAT(got, Pointwise(DoubleNear(8 * kEpsilon), normal));
  }
  got.resize(3001);
  fill_normal(engine, spare, got.data(), got.size(), 0, 1);
  got.erase(got.begin(), got.end() - std::ssize(want.long_normal_end));
  EXPECT_THAT(got, Pointwise(DoubleNear(4 * kEpsilon), want.long_normal_end));
  got.resize(want.bernoulli.size());
  fill_bernoulli(engine, got.data(), got.size(), 0.3);
  EXPECT_THAT(got, Pointwise(DoubleNear(0), want.bernoulli));
}

TEST_P(Random, OneSeedGivesLibtorchsSamples) {
  namespace r = recorded;
  Mt19937 engine = seeded_mt19937(r::kSeed);
  std::optional<double> spare;
  const bool fused = GetParam() <= HWY_AVX2 || !HWY_ARCH_X86;
  expect_recorded<float>(engine, spare,
                         {r::kUniformFloat, r::kFewNormalFloat, r::kNormalFloat,
                          r::kLongNormalEndFloat, r::kBernoulliFloat},
                         fused);
  expect_recorded<double>(engine, spare,
                          {r::kUniformDouble, r::kFewNormalDouble, r::kNormalDouble,
                           r::kLongNormalEndDouble, r::kBernoulliDouble},
                          fused);
}

}  // namespace
}  // namespace at::cpu
