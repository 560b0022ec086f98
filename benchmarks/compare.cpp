// Races Taper against libtorch: checks that their answers agree, times them in turn over several
// rounds, and prints the best times with their ratios. A disagreement fails the run.
//
//   ./bazelw run --config=peer //benchmarks:compare -- --filter=index
//
// Bazel passes the contestants as arguments of the form NAME=PROGRAM, Taper first.

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "benchmarks/answer.h"
#include "benchmarks/chart.h"
#include "benchmarks/costs.h"
#include "benchmarks/machine_limits.h"
#include "benchmarks/process.h"
#include "benchmarks/scoreboard.h"
#include "hwy/targets.h"

ABSL_FLAG(std::string, filter, ".", "A regular expression that selects workloads by name.");
ABSL_FLAG(int, rounds, 5, "How often each contestant takes its turn.");
ABSL_FLAG(int, threads, 2, "The threads that each contestant may use.");
ABSL_FLAG(double, min_time, 0.03, "The least seconds that one timing lasts.");
ABSL_FLAG(bool, avx2, false, "Keeps every contestant from using AVX-512.");
ABSL_FLAG(bool, costs, true, "Also compares start-up time, size and peak memory.");
ABSL_FLAG(std::string, chart, "", "Where to write the chart, as SVG.");
ABSL_FLAG(std::string, models, "",
          "Where to keep the published models. By default, taper/models in the user's cache.");
ABSL_FLAG(std::vector<std::string>, exporter, {}, "Bazel passes this command.");
ABSL_FLAG(std::vector<std::string>, first_answer_programs, {},
          "Bazel passes these, in the contestants' order.");
ABSL_FLAG(std::vector<std::string>, small_programs, {},
          "Bazel passes these, in the contestants' order.");
ABSL_FLAG(std::vector<std::string>, xla_command, {}, "Bazel passes this under --config=xla.");

namespace taper::benchmarks {
namespace {

namespace fs = std::filesystem;

std::vector<Contestant> parse_contestants(std::span<char* const> arguments) {
  std::vector<Contestant> contestants;
  for (const char* argument : arguments) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(argument, absl::MaxSplits('=', 1));
    if (parts.second.empty()) {
      throw std::invalid_argument(absl::StrCat("unexpected argument '", argument, "'; see --help"));
    }
    contestants.push_back({.name = parts.first, .program = parts.second});
  }
  if (contestants.size() < 2) throw std::invalid_argument("expected Taper and at least one peer");
  return contestants;
}

// Bazel starts the program elsewhere, and says where the user was.
fs::path from_callers_folder(const fs::path& path) {
  const char* const folder = std::getenv("BUILD_WORKING_DIRECTORY");
  return fs::path(folder == nullptr ? "" : folder) / path;
}

fs::path folder_of_models() {
  if (!absl::GetFlag(FLAGS_models).empty()) return from_callers_folder(absl::GetFlag(FLAGS_models));
  const auto variable = [](const char* name) {
    return fs::path(absl::NullSafeStringView(std::getenv(name)));
  };
  const fs::path cache = variable("XDG_CACHE_HOME");
  return (cache.empty() ? variable("HOME") / ".cache" : cache) / "taper" / "models";
}

void set_environment_of_contestants() {
  const std::string threads = absl::StrCat(absl::GetFlag(FLAGS_threads));
  for (const char* name : {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"}) {
    setenv(name, threads.c_str(), /*replace=*/1);
  }
  setenv("TAPER_MODELS", folder_of_models().c_str(), /*replace=*/1);
  // Any of these could keep a peer from its best kernels, or its threads from waiting actively.
  for (const char* name :
       {"ATEN_CPU_CAPABILITY", "GOMP_SPINCOUNT", "KMP_BLOCKTIME", "MKL_ENABLE_INSTRUCTIONS",
        "OMP_WAIT_POLICY", "ONEDNN_MAX_CPU_ISA", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"})
    unsetenv(name);
  if (!absl::GetFlag(FLAGS_avx2)) return;
  setenv("ATEN_CPU_CAPABILITY", "avx2", /*replace=*/1);
  setenv("MKL_ENABLE_INSTRUCTIONS", "AVX2", /*replace=*/1);
  setenv("ONEDNN_MAX_CPU_ISA", "AVX2", /*replace=*/1);
  setenv("OPENBLAS_CORETYPE", "Haswell", /*replace=*/1);
  // Haswell's size in KB. With the blocks that it chooses for Zen 4's, those kernels crash.
  setenv("OPENBLAS_L2_SIZE", "256", /*replace=*/1);
  hwy::DisableTargets(HWY_AVX2 - 1);
}

std::string run_contestant(const Contestant& contestant, const std::string& argument,
                           const std::string& format = "json") {
  return run_program(contestant.name,
                     {contestant.program, "--benchmark_filter=" + absl::GetFlag(FLAGS_filter),
                      "--benchmark_format=" + format, argument})
      .output;
}

std::vector<std::string> selected_workloads(const Contestant& contestant) {
  std::vector<std::string> names = absl::StrSplit(
      run_contestant(contestant, "--benchmark_list_tests", "console"), '\n', absl::SkipEmpty());
  if (names.empty()) {
    throw std::invalid_argument("no workload matches --filter=" + absl::GetFlag(FLAGS_filter));
  }
  for (std::string& name : names) name = workload_name(name);
  return names;
}

// The folders of the models that these workloads need, which it exports if they are not there.
std::vector<std::string> prepare_models(const std::vector<std::string>& workloads) {
  std::vector<std::string> names;
  for (const std::string& workload : workloads) {
    const std::vector<std::string> parts = absl::StrSplit(workload, '/');
    if (parts[0] == "models" && std::ranges::count(names, parts[1]) == 0) names.push_back(parts[1]);
  }
  std::vector<std::string> folders;
  for (const std::string& name : names) {
    folders.push_back(folder_of_models() / name);
    if (fs::exists(folders.back())) continue;
    std::cerr << "Exporting " << name << " into " << folders.back() << '\n';
    std::vector<std::string> command = absl::GetFlag(FLAGS_exporter);
    command.insert(command.end(), {name, folders.back()});
    run_program("The exporter", command);
  }
  return folders;
}

std::vector<Contestant> with_programs(std::vector<Contestant> contestants,
                                      const std::vector<std::string>& paths) {
  for (size_t i = 0; i < contestants.size(); ++i) contestants[i].program = paths.at(i);
  return contestants;
}

std::string compare_costs(const std::vector<Contestant>& contestants,
                          std::vector<std::string> workloads,
                          const std::vector<std::string>& models) {
  if (!absl::GetFlag(FLAGS_costs)) return "";
  std::cerr << "Measuring whole processes\n";
  const int rounds = absl::GetFlag(FLAGS_rounds);
  std::string tables;
  if (const auto paths = absl::GetFlag(FLAGS_small_programs); !paths.empty()) {
    tables += compare_small_programs(with_programs(contestants, paths), rounds) + "\n";
  }
  if (const auto paths = absl::GetFlag(FLAGS_first_answer_programs);
      !paths.empty() && !models.empty()) {
    tables += compare_first_answers(with_programs(contestants, paths), models, rounds) + "\n";
  }
  std::erase_if(workloads, [](const std::string& name) { return !name.starts_with("training/"); });
  if (!workloads.empty()) tables += compare_peak_memory(contestants, workloads) + "\n";
  return tables;
}

void check_answers(const std::vector<Contestant>& contestants,
                   const std::vector<std::string>& workloads) {
  std::cerr << "Checking answers\n";
  std::string folder = fs::temp_directory_path() / "taper-compare-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + folder);
  }
  const fs::path scratch = folder;
  const absl::Cleanup remove_scratch = [&] {
    std::error_code ignored;
    fs::remove_all(scratch, ignored);
  };
  for (const Contestant& contestant : contestants)
    run_contestant(contestant, scratch / contestant.name);
  std::string disagreements;
  for (const std::string& workload : workloads) {
    const Answer ours = read_answer(scratch / contestants[0].name / workload);
    for (const Contestant& peer : std::span(contestants).subspan(1)) {
      if (const auto found = find_disagreement(ours, read_answer(scratch / peer.name / workload))) {
        absl::StrAppend(&disagreements, "\n  ", workload, ", against ", peer.name, ": ", *found);
      }
    }
  }
  if (!disagreements.empty()) throw std::runtime_error("the answers disagree:" + disagreements);
}

Scoreboard race(const std::vector<Contestant>& contestants, MachineLimits& limits) {
  std::vector<std::string> names;
  names.reserve(contestants.size());
  for (const Contestant& contestant : contestants) names.push_back(contestant.name);
  Scoreboard scoreboard(names);
  const int rounds = absl::GetFlag(FLAGS_rounds);
  const auto min_time = absl::StrCat("--benchmark_min_time=", absl::GetFlag(FLAGS_min_time), "s");
  for (int round = 0; round < rounds; ++round) {
    std::cerr << "Round " << round + 1 << " of " << rounds << '\n';
    for (size_t turn = 0; turn < contestants.size(); ++turn) {
      // The order rotates, so that nobody always follows the same neighbour.
      const size_t index = (turn + static_cast<size_t>(round)) % contestants.size();
      scoreboard.add_report(index, run_contestant(contestants[index], min_time));
    }
    if (scoreboard.needs_limits()) raise_limits(limits, absl::GetFlag(FLAGS_threads));
  }
  return scoreboard;
}

std::string xla_rows() {
  std::vector<std::string> command = absl::GetFlag(FLAGS_xla_command);
  if (command.empty()) return "";
  std::cerr << "Timing the XLA device\n";
  command.push_back("--filter=" + absl::GetFlag(FLAGS_filter));
  command.push_back(absl::StrCat("--rounds=", absl::GetFlag(FLAGS_rounds)));
  return run_program("XLA", command).output;
}

void write_chart(const Scoreboard& scoreboard) {
  if (absl::GetFlag(FLAGS_chart).empty()) return;
  const fs::path path = from_callers_folder(absl::GetFlag(FLAGS_chart));
  if (!(std::ofstream(path) << draw_chart(scoreboard.rows()) << std::flush)) {
    throw std::runtime_error("cannot write the chart " + path.string());
  }
}

void compare(const std::vector<char*>& arguments) {
  const std::vector<Contestant> contestants = parse_contestants(std::span(arguments).subspan(1));
  if (absl::GetFlag(FLAGS_rounds) < 1 || absl::GetFlag(FLAGS_threads) < 1 ||
      !(absl::GetFlag(FLAGS_min_time) > 0)) {
    throw std::invalid_argument("--rounds, --threads and --min_time must be positive");
  }
  set_environment_of_contestants();
  const std::vector<std::string> workloads = selected_workloads(contestants[0]);
  // First, while this process is small.
  const std::string costs = compare_costs(contestants, workloads, prepare_models(workloads));
  check_answers(contestants, workloads);
  MachineLimits limits;
  const Scoreboard scoreboard = race(contestants, limits);
  std::cout << scoreboard.table() << '\n' << scoreboard.summary() << '\n';
  if (scoreboard.needs_limits()) std::cout << scoreboard.limits_table(limits) << '\n';
  std::cout << costs << xla_rows() << "All answers agree. Best of " << absl::GetFlag(FLAGS_rounds)
            << " rounds on " << absl::GetFlag(FLAGS_threads)
            << " threads. Ratios are against the faster peer, and means are geometric.\n";
  write_chart(scoreboard);
}

}  // namespace
}  // namespace taper::benchmarks

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage("Compares Taper's speed and answers with libtorch's.");
  try {
    taper::benchmarks::compare(absl::ParseCommandLine(argc, argv));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
