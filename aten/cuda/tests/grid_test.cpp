// Launch geometry and index arithmetic, at sizes that no test could allocate.

#include <gtest/gtest.h>

#include <random>

#include "aten/cuda/grid/indexer.h"
#include "aten/cuda/grid/launch.h"
#include "aten/functions.h"

namespace at::gpu {
namespace {

TEST(Divisor, AgreesWithDivision) {
  std::mt19937_64 random(0);
  const auto any_size = [&] { return static_cast<int64_t>(random() >> (1 + random() % 63)); };
  std::vector<int64_t> divisors{1, 3, 7, 65535, INT32_MAX, INT64_MAX};
  for (int bit = 1; bit < 63; ++bit) {
    for (const int step : {-1, 0, 1}) divisors.push_back((int64_t{1} << bit) + step);
    divisors.push_back(any_size() | 1);
  }
  for (const int64_t divisor : divisors) {
    for (int trial = 0; trial < 200; ++trial) {
      const int64_t multiple = (trial == 0 ? INT64_MAX : any_size()) / divisor * divisor;
      for (const int64_t number :
           {any_size(), multiple, std::max<int64_t>(multiple - 1, 0), INT64_MAX}) {
        const auto [quotient, remainder] = Divisor(divisor).divide(number);
        ASSERT_EQ(std::pair(quotient, remainder), std::pair(number / divisor, number % divisor))
            << number << " / " << divisor;
        if (divisor > INT32_MAX) continue;
        const auto small = static_cast<int32_t>(number & INT32_MAX);
        const auto narrow = Divisor(divisor).divide_narrow(small);
        ASSERT_EQ(narrow.quotient, small / divisor) << small << " / " << divisor;
        ASSERT_EQ(narrow.remainder, small % divisor) << small << " / " << divisor;
      }
    }
  }
}

TEST(Indexer, FindsElementsOfHugeTensors) {
  std::mt19937_64 random(0);
  for (int trial = 0; trial < 500; ++trial) {
    DimVector sizes(1 + random() % 4, 0);
    DimVector strides(sizes.size(), 0);
    int64_t count = 1;
    for (size_t d = sizes.size(); d-- > 0; count *= sizes[d]) {
      sizes[d] = random() % 4 == 0
                     ? 1
                     : static_cast<int64_t>(1 + random() % (1 << 56 / sizes.size() / 2) *
                                                    (1 << 56 / sizes.size() / 2));
      strides[d] = count * static_cast<int64_t>(random() % 3);
    }
    const Indexer<1> indexer(dims_of(sizes, {Geometry(sizes, strides)}));
    for (const int64_t item : {count - 1, static_cast<int64_t>(random() % count)}) {
      int64_t offset = 0;
      int64_t rest = item;
      for (size_t d = sizes.size(); d-- > 0; rest /= sizes[d])
        offset += rest % sizes[d] * strides[d];
      ASSERT_EQ(indexer(item)[0], offset) << IntArrayRef(sizes) << IntArrayRef(strides) << item;
    }
  }
}

TEST(Indexer, FindsFewElementsThatLieFarApart) {
  for (const int64_t stride : {int64_t{1} << 28, int64_t{1} << 30, int64_t{1} << 40}) {
    for (const int64_t sign : {1, -1}) {
      const Indexer<2> indexer(Dims{{3, {1, sign * stride}}, {2, {3, sign * stride}}});
      EXPECT_EQ(indexer(5), (std::array<int64_t, 2>{5, 3 * sign * stride}));
    }
  }
}

// How many items ran, and the sum of a hash of each, which one that ran twice for another changes.
struct Tally {
  bool operator==(const Tally&) const = default;
  void add(uint64_t item) {
    ++count;
    sum += item * item;
  }

  int64_t count = 0;
  uint64_t sum = 0;
};

Tally tally_below(int64_t count) {
  const unsigned __int128 n = count;
  return {count, count == 0 ? 0 : static_cast<uint64_t>((n - 1) * n * (2 * n - 1) / 6)};
}

TEST(Launch, RunsEachItemOnceAtAndPastTheGridsLimits) {
  const Call call(at::empty({}, kCUDA));
  constexpr int64_t kGridThreads = kMostBlocks * kBlockThreads;
  for (const int64_t count : {int64_t{0}, int64_t{1}, int64_t{257}, kGridThreads, kGridThreads + 1,
                              (int64_t{1} << 32) + 3}) {
    Tally tally;
    launch(call, count, [&](int64_t item) { tally.add(item); });
    call.queue().synchronize();
    EXPECT_EQ(tally, tally_below(count)) << count;
  }
  for (const int width : {1, 2, 32, kBlockThreads}) {
    const int64_t count = kGridThreads / width + 3;
    Tally tally;
    launch_teams(call, count, width, [&](const Team& /*team*/, int64_t item) { tally.add(item); });
    call.queue().synchronize();
    EXPECT_EQ(tally, tally_below(count)) << width;
  }
}

}  // namespace
}  // namespace at::gpu
