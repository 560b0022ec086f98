#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "ATen/Parallel.h"
#include "c10/util/Exception.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace {

class Parallel : public testing::Test {
 protected:
  Parallel() { at::set_num_threads(3); }
};

int64_t count_on_threads(int64_t count) {
  std::atomic<int64_t> total = 0;
  at::parallel_for(0, count, 1, [&](int64_t begin, int64_t end) { total += end - begin; });
  return total;
}

TEST_F(Parallel, CoversEachIndexOnce) {
  for (const int64_t count : {0, 1, 2, 3, 100, 1001}) {
    for (const int64_t grain : {0, 1, 7, 5000}) {
      std::vector<int> visits(count);
      at::parallel_for(5, 5 + count, grain, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) ++visits[i - 5];
      });
      EXPECT_THAT(visits, testing::Each(1)) << count << " by " << grain;
    }
  }
}

TEST_F(Parallel, UsesEveryThreadAndNests) {
  std::vector<int64_t> totals(3);
  at::parallel_for(0, 3, 1,
                   [&](int64_t, int64_t) { totals[at::get_thread_num()] = count_on_threads(10); });
  EXPECT_THAT(totals, testing::Each(10));
}

TEST_F(Parallel, ReducesInOrder) {
  const auto letters = [](int64_t begin, int64_t end, std::string text) {
    for (int64_t i = begin; i < end; ++i) text += static_cast<char>('a' + i);
    return text;
  };
  EXPECT_EQ(at::parallel_reduce(0, 7, 1, std::string(), letters, std::plus()), "abcdefg");
}

TEST_F(Parallel, AnExceptionReachesTheCallerPastABarrier) {
  const auto last_member_fails = [](const at::detail::Team& team) {
    TORCH_CHECK_VALUE(team.index() != team.size() - 1, "from a worker");
    team.barrier();
  };
  EXPECT_THROW(at::detail::parallel_team(3, last_member_fails), c10::ValueError);
  EXPECT_FALSE(at::in_parallel_region());
}

TEST_F(Parallel, AForkedChildStillComputes) {
  ASSERT_EQ(count_on_threads(100), 100);
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(count_on_threads(100) == 100 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
