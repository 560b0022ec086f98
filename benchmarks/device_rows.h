// What the benchmarks of devices share: the flags --filter and --rounds, and a peer in Python.
#pragma once

#include <string>
#include <vector>

#include "benchmarks/answer.h"

namespace taper::benchmarks {

constexpr double kSecondsPerRound = 0.2;

// A whole `main`. What follows the flags is the peer's command.
int run_with_flags(int argc, char** argv, void (*print_rows)(const std::vector<std::string>&));

bool is_selected(const std::string& row);
int round_count();

// Throws unless the device's answer is the CPU's.
void check_agreement(const std::string& row, const Answer& device, const Answer& cpu);

// Runs `command WORK SHAPE ROUNDS SECONDS_PER_ROUND`, which prints the seconds of a step.
double peer_seconds(const std::string& peer, std::vector<std::string> command,
                    const std::string& work, const std::string& shape);

std::string time_text(double seconds);

}  // namespace taper::benchmarks
