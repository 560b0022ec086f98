// Races Taper against libtorch: checks that their answers agree, times them in turn over several
// rounds, and prints the best times with their ratios. A disagreement fails the run.
//
//   ./bazelw run --config=peer //benchmarks:compare -- --filter=index
//
// Bazel passes the contestants as arguments of the form NAME=PROGRAM, Taper first.

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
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
#include "benchmarks/answer.h"
#include "benchmarks/scoreboard.h"

ABSL_FLAG(std::string, filter, ".", "A regular expression that selects workloads by name.");
ABSL_FLAG(int, rounds, 10, "How often each contestant takes its turn.");
ABSL_FLAG(int, threads, 2, "The threads that each contestant may use.");
ABSL_FLAG(double, min_time, 0.05, "The least seconds that one timing lasts.");

namespace taper::benchmarks {
namespace {

namespace fs = std::filesystem;

struct Contestant {
  std::string name;
  std::string program;
};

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

void set_environment_of_contestants() {
  const std::string threads = absl::StrCat(absl::GetFlag(FLAGS_threads));
  for (const char* name : {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"}) {
    setenv(name, threads.c_str(), /*replace=*/1);
  }
  // Either would keep OpenBLAS from choosing its best kernels.
  for (const char* name : {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}) unsetenv(name);
}

// Returns the JSON report.
std::string run_contestant(const Contestant& contestant, std::string argument,
                           const fs::path& scratch) {
  std::string program = contestant.program;
  std::string filter = "--benchmark_filter=" + absl::GetFlag(FLAGS_filter);
  std::string format = "--benchmark_format=json";
  const std::vector<char*> argv = {program.data(), filter.data(), format.data(), argument.data(),
                                   nullptr};
  const fs::path report_path = scratch / "report.json";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, report_path.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  pid_t child = 0;
  const int error = posix_spawn(&child, program.c_str(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + program);
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) {
    throw std::runtime_error(absl::StrCat(contestant.name, " (", program, ") failed"));
  }
  std::ifstream report(report_path);
  return {std::istreambuf_iterator<char>(report), {}};
}

void check_answers(const std::vector<Contestant>& contestants, const fs::path& scratch) {
  std::cerr << "Checking answers\n";
  std::string report;
  for (const Contestant& contestant : contestants) {
    report = run_contestant(contestant, scratch / contestant.name, scratch);
    if (report.empty()) {
      throw std::invalid_argument("no workload matches --filter=" + absl::GetFlag(FLAGS_filter));
    }
  }
  std::string disagreements;
  for (const std::string& workload : workload_names(report)) {
    const Answer ours = read_answer(scratch / contestants[0].name / workload);
    for (const Contestant& peer : std::span(contestants).subspan(1)) {
      if (const auto found = find_disagreement(ours, read_answer(scratch / peer.name / workload))) {
        absl::StrAppend(&disagreements, "\n  ", workload, ", against ", peer.name, ": ", *found);
      }
    }
  }
  if (!disagreements.empty()) throw std::runtime_error("the answers disagree:" + disagreements);
}

Scoreboard race(const std::vector<Contestant>& contestants, const fs::path& scratch) {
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
      scoreboard.add_report(index, run_contestant(contestants[index], min_time, scratch));
    }
  }
  return scoreboard;
}

void compare(const std::vector<char*>& arguments) {
  const std::vector<Contestant> contestants = parse_contestants(std::span(arguments).subspan(1));
  if (absl::GetFlag(FLAGS_rounds) < 1 || absl::GetFlag(FLAGS_threads) < 1 ||
      !(absl::GetFlag(FLAGS_min_time) > 0)) {
    throw std::invalid_argument("--rounds, --threads and --min_time must be positive");
  }
  set_environment_of_contestants();
  std::string scratch = fs::temp_directory_path() / "taper-compare-XXXXXX";
  if (mkdtemp(scratch.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + scratch);
  }
  const absl::Cleanup remove_scratch = [&] {
    std::error_code ignored;
    fs::remove_all(scratch, ignored);
  };
  check_answers(contestants, scratch);
  std::cout << race(contestants, scratch).table() << "All answers agree. Best of "
            << absl::GetFlag(FLAGS_rounds) << " rounds on " << absl::GetFlag(FLAGS_threads)
            << " threads; ratios are against the faster peer.\n";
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
