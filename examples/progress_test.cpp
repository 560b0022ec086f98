#include "examples/progress.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

namespace taper::examples {
namespace {

using namespace std::chrono_literals;

Progress::Clock::time_point fake_time;

Progress::Display display_on(std::ostream& out, std::optional<int> columns) {
  return {.out = &out, .columns = columns, .now = [] { return fake_time; }};
}

TEST(Progress, PipeGetsPlainLinesAFewSecondsApart) {
  std::ostringstream out;
  Progress progress(8000, "rows", display_on(out, std::nullopt));
  for (int step = 1; step <= 4; ++step) {
    fake_time += 1s;
    progress.set_status("step " + std::to_string(step));
    progress.advance(2000);
  }
  progress.finish();
  EXPECT_EQ(out.str(),
            " 25%  2.0k rows/s  0:03 left  step 1\n"
            " 75%  2.0k rows/s  0:01 left  step 3\n"
            "100%  2.0k rows/s  took 0:04  step 4\n");
}

TEST(Progress, TerminalGetsOneBarRedrawnInPlace) {
  std::ostringstream out;
  Progress progress(7200, "rows", display_on(out, 44));
  fake_time += 1h;
  progress.advance(3600);
  fake_time += 10ms;
  progress.advance(3600);
  progress.finish();
  EXPECT_EQ(out.str(),
            "\r[#####-----]  50%  1.0 rows/s  1:00:00 left\x1b[K"
            "\r[##########] 100%  2.0 rows/s  took 1:00:00\x1b[K\n");
}

TEST(Progress, BarNeverReachesTheLastColumn) {
  for (int columns = 1; columns < 120; ++columns) {
    std::ostringstream out;
    Progress progress(3, "rows", display_on(out, columns));
    progress.set_status("epoch 1/20  loss 0.1234");
    fake_time += 1s;
    progress.advance(1);
    EXPECT_LT(out.str().size() - std::string("\r\x1b[K").size(), static_cast<size_t>(columns));
  }
}

TEST(Progress, AbandonedBarEndsItsLine) {
  std::ostringstream out;
  Progress(10, "rows", display_on(out, 80)).advance(1);
  EXPECT_THAT(out.str(), testing::EndsWith("\n"));
}

TEST(Progress, EmptyJobHasNoRate) {
  std::ostringstream out;
  Progress(0, "rows", display_on(out, std::nullopt)).finish();
  EXPECT_EQ(out.str(), "100%\n");
}

}  // namespace
}  // namespace taper::examples
