// Each contestant's best time on each workload, and Taper's ratio against the fastest peer.
//
//   Scoreboard scoreboard({"Taper", "MKL"});
//   scoreboard.add_report(0, taper_json);
//   scoreboard.add_report(1, mkl_json);
//   std::cout << scoreboard.table();
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace taper::benchmarks {

// The workloads in the JSON output of Google Benchmark, in order.
std::vector<std::string> workload_names(std::string_view report);

class Scoreboard {
 public:
  // Taper first, then at least one peer.
  explicit Scoreboard(std::vector<std::string> contestants);

  // Takes in the JSON output of one run. Throws if a benchmark in it failed.
  void add_report(size_t contestant, std::string_view report);

  // A Markdown table of the workloads, then each group's geometric mean and the count of misses.
  // Throws if a contestant has no time for a workload.
  [[nodiscard]] std::string table() const;

 private:
  struct Row {
    std::string name;
    double target;
    std::vector<double> best_nanoseconds;
  };

  [[nodiscard]] double ratio(const Row& row) const;
  [[nodiscard]] std::string summary() const;

  std::vector<std::string> contestants_;
  std::vector<Row> rows_;
};

}  // namespace taper::benchmarks
