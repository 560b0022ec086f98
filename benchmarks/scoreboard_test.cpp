#include "benchmarks/scoreboard.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace taper::benchmarks {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string run(const char* name, double nanoseconds, const char* type = "iteration") {
  return absl::StrFormat(
      R"({"name": "%s/real_time", "run_type": "%s", "real_time": %f, "target": 2})", name, type,
      nanoseconds);
}

std::string report(const std::vector<std::string>& runs) {
  return R"({"benchmarks": [)" + absl::StrJoin(runs, ",") + "]}";
}

TEST(Scoreboard, ComparesBestTimesWithTheFasterPeerOfEachRow) {
  Scoreboard scoreboard({"Taper", "A", "B"});
  scoreboard.add_report(0, report({run("g/x/1", 90), run("g/y/1", 1e6), run("h/z/1", 1000)}));
  scoreboard.add_report(0, report({run("g/x/1", 50), run("g/y/1", 3e6)}));
  scoreboard.add_report(0, report({run("g/x/1", 1, "aggregate")}));
  scoreboard.add_report(1, report({run("g/x/1", 400), run("g/y/1", 9e6), run("h/z/1", 1999)}));
  scoreboard.add_report(2, report({run("g/x/1", 700), run("g/y/1", 2e6), run("h/z/1", 5000)}));
  EXPECT_EQ(scoreboard.table(),
            "| Work  |   Taper |        A |        B | Ratio | Target | Result |\n"
            "| ----- | ------: | -------: | -------: | ----: | -----: | -----: |\n"
            "| g/x/1 | 50.0 ns | 400.0 ns | 700.0 ns | 8.00x |     2x |    met |\n"
            "| g/y/1 | 1.00 ms |  9.00 ms |  2.00 ms | 2.00x |     2x |    met |\n"
            "| h/z/1 | 1.00 us |  2.00 us |  5.00 us | 1.99x |     2x | MISSED |\n"
            "\n"
            "Geometric means: g 4.00x, h 1.99x.\n"
            "2 of 3 targets met.\n");
}

TEST(Scoreboard, RefusesARowThatAContestantDidNotRun) {
  Scoreboard scoreboard({"Taper", "A", "B"});
  scoreboard.add_report(0, report({run("g/x/1", 1)}));
  scoreboard.add_report(1, report({run("g/x/1", 1)}));
  EXPECT_THAT([&] { return scoreboard.table(); },
              ThrowsMessage<std::runtime_error>(HasSubstr("B has no time for g/x/1")));
}

TEST(Scoreboard, RefusesAFailedRun) {
  Scoreboard scoreboard({"Taper", "A"});
  const std::string failed =
      report({R"({"name": "g/x/1", "run_type": "iteration", "error_message": "no memory"})"});
  EXPECT_THAT([&] { scoreboard.add_report(1, failed); },
              ThrowsMessage<std::runtime_error>(HasSubstr("A failed on g/x/1: no memory")));
}

TEST(WorkloadNames, DropGoogleBenchmarksSuffix) {
  EXPECT_THAT(workload_names(report({run("g/x/1", 1), run("a/b/2x3", 1)})),
              testing::ElementsAre("g/x/1", "a/b/2x3"));
}

}  // namespace
}  // namespace taper::benchmarks
