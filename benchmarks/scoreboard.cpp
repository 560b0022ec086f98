#include "benchmarks/scoreboard.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <stdexcept>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"

namespace taper::benchmarks {
namespace {

using Cells = std::vector<std::string>;

constexpr double kNotTimed = std::numeric_limits<double>::infinity();

// Google Benchmark appends its settings, such as "/real_time", to "group/row/shape".
std::string workload_name(const nlohmann::json& run) {
  const Cells parts = absl::StrSplit(run.at("name").get<std::string>(), '/');
  return absl::StrCat(parts.at(0), "/", parts.at(1), "/", parts.at(2));
}

std::string format_time(double nanoseconds) {
  if (nanoseconds >= 1e6) return absl::StrFormat("%.2f ms", nanoseconds / 1e6);
  if (nanoseconds >= 1e3) return absl::StrFormat("%.2f us", nanoseconds / 1e3);
  return absl::StrFormat("%.1f ns", nanoseconds);
}

// Rounded down, so that a miss never prints as its target.
std::string format_ratio(double ratio) {
  return absl::StrFormat("%.2fx", std::floor(ratio * 100 + 1e-9) / 100);
}

// The first column is aligned left, and the others right.
std::string markdown_table(std::vector<Cells> lines) {
  Cells rule;
  for (size_t column = 0; column < lines[0].size(); ++column) {
    size_t width = 0;
    for (const Cells& line : lines) width = std::max(width, line[column].size());
    for (Cells& line : lines) {
      std::string& cell = line[column];
      cell.insert(column == 0 ? cell.size() : 0, width - cell.size(), ' ');
    }
    rule.push_back(std::string(width - 1, '-') + (column == 0 ? '-' : ':'));
  }
  lines.insert(lines.begin() + 1, rule);
  std::string text;
  for (const Cells& line : lines) absl::StrAppend(&text, "| ", absl::StrJoin(line, " | "), " |\n");
  return text;
}

}  // namespace

std::vector<std::string> workload_names(std::string_view report) {
  const nlohmann::json parsed = nlohmann::json::parse(report);
  std::vector<std::string> names;
  for (const nlohmann::json& run : parsed.at("benchmarks")) names.push_back(workload_name(run));
  return names;
}

Scoreboard::Scoreboard(std::vector<std::string> contestants)
    : contestants_(std::move(contestants)) {}

void Scoreboard::add_report(size_t contestant, std::string_view report) {
  const nlohmann::json parsed = nlohmann::json::parse(report);
  for (const nlohmann::json& run : parsed.at("benchmarks")) {
    if (run.at("run_type") == "aggregate") continue;
    const std::string name = workload_name(run);
    if (run.contains("error_message")) {
      throw std::runtime_error(absl::StrCat(contestants_.at(contestant), " failed on ", name, ": ",
                                            run.at("error_message").get<std::string>()));
    }
    auto row = std::ranges::find(rows_, name, &Row::name);
    if (row == rows_.end()) {
      row = rows_.insert(row, {.name = name,
                               .target = run.at("target").get<double>(),
                               .best_nanoseconds = std::vector(contestants_.size(), kNotTimed)});
    }
    double& best = row->best_nanoseconds.at(contestant);
    best = std::min(best, run.at("real_time").get<double>());
  }
}

double Scoreboard::ratio(const Row& row) const {
  const std::vector<double>& times = row.best_nanoseconds;
  for (size_t i = 0; i < times.size(); ++i) {
    if (times[i] == kNotTimed) {
      throw std::runtime_error(absl::StrCat(contestants_[i], " has no time for ", row.name));
    }
  }
  return *std::min_element(times.begin() + 1, times.end()) / times[0];
}

std::string Scoreboard::summary() const {
  struct Group {
    double log_ratio_sum = 0;
    int row_count = 0;
  };
  std::map<std::string, Group> groups;
  int met_count = 0;
  for (const Row& row : rows_) {
    Group& group = groups[row.name.substr(0, row.name.find('/'))];
    group.log_ratio_sum += std::log(ratio(row));
    ++group.row_count;
    met_count += ratio(row) >= row.target ? 1 : 0;
  }
  Cells means;
  for (const auto& [name, group] : groups) {
    means.push_back(name + " " + format_ratio(std::exp(group.log_ratio_sum / group.row_count)));
  }
  return absl::StrCat("Geometric means: ", absl::StrJoin(means, ", "), ".\n", met_count, " of ",
                      rows_.size(), " targets met.\n");
}

std::string Scoreboard::table() const {
  Cells heading = {"Work"};
  heading.insert(heading.end(), contestants_.begin(), contestants_.end());
  heading.insert(heading.end(), {"Ratio", "Target", "Result"});
  std::vector<Cells> lines = {heading};
  for (const Row& row : rows_) {
    Cells& line = lines.emplace_back(Cells{row.name});
    for (const double time : row.best_nanoseconds) line.push_back(format_time(time));
    line.insert(line.end(), {format_ratio(ratio(row)), absl::StrCat(row.target, "x"),
                             ratio(row) >= row.target ? "met" : "MISSED"});
  }
  return absl::StrCat(markdown_table(std::move(lines)), "\n", summary());
}

}  // namespace taper::benchmarks
