// What a contestant computed for a workload, as plain numbers that can pass between processes.
// This library uses the standard library alone, since it is linked with libtorch too.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace taper::benchmarks {

struct Array {
  std::vector<int64_t> sizes;
  std::vector<double> values;
};

using Answer = std::vector<Array>;

// Creates the folders that `path` needs.
void write_answer(const Answer& answer, const std::filesystem::path& path);
Answer read_answer(const std::filesystem::path& path);

// Describes the first difference that float32 rounding does not explain, if there is one.
// Every element is compared. One that is not finite always differs: no workload should give any.
std::optional<std::string> find_disagreement(const Answer& actual, const Answer& expected);

}  // namespace taper::benchmarks
