#include "benchmarks/device_rows.h"

#include <iostream>
#include <regex>
#include <stdexcept>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "benchmarks/process.h"
#include "benchmarks/table.h"

ABSL_FLAG(std::string, filter, ".", "A regular expression for rows' names; after -, to leave out.");
ABSL_FLAG(int, rounds, 5, "How often each row is timed.");

namespace taper::benchmarks {

int run_with_flags(int argc, char** argv, void (*print_rows)(const std::vector<std::string>&)) try {
  const std::vector<char*> arguments = absl::ParseCommandLine(argc, argv);
  print_rows({arguments.begin() + 1, arguments.end()});
  return 0;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}

bool is_selected(const std::string& row) {
  const std::string pattern = absl::GetFlag(FLAGS_filter);
  const bool leaves_out = pattern.starts_with('-');
  return std::regex_search(row, std::regex(pattern.substr(leaves_out ? 1 : 0))) != leaves_out;
}

int round_count() {
  const int rounds = absl::GetFlag(FLAGS_rounds);
  if (rounds < 1) throw std::invalid_argument("--rounds must be positive");
  return rounds;
}

void check_agreement(const std::string& row, const Answer& device, const Answer& cpu) {
  if (const auto found = find_disagreement(device, cpu)) {
    throw std::runtime_error("the answers disagree: " + row + ": " + *found);
  }
}

double peer_seconds(const std::string& peer, std::vector<std::string> command,
                    const std::string& work, const std::string& shape) {
  command.insert(command.end(),
                 {work, shape, std::to_string(round_count()), std::to_string(kSecondsPerRound)});
  return std::stod(run_program(peer, command).output);
}

std::string time_text(double seconds) { return format_time(seconds * 1e9); }

}  // namespace taper::benchmarks
