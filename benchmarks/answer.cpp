#include "benchmarks/answer.h"

#include <cmath>
#include <format>
#include <fstream>
#include <stdexcept>

namespace taper::benchmarks {
namespace {

// Relative to the element plus its array's mean magnitude, since a sum that nearly cancels keeps
// the rounding errors of its terms.
constexpr double kTolerance = 1e-4;

template <typename T>
void write_vector(std::ostream& out, const std::vector<T>& items) {
  const size_t count = items.size();
  out.write(reinterpret_cast<const char*>(&count), sizeof count);
  out.write(reinterpret_cast<const char*>(items.data()),
            static_cast<std::streamsize>(count * sizeof(T)));
}

template <typename T>
std::vector<T> read_vector(std::istream& in) {
  size_t count = 0;
  in.read(reinterpret_cast<char*>(&count), sizeof count);
  std::vector<T> items(count);
  in.read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(count * sizeof(T)));
  return items;
}

double mean_finite_magnitude(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::isfinite(value) ? std::abs(value) : 0;
  return sum / static_cast<double>(values.size());
}

std::optional<std::string> find_array_disagreement(const Array& actual, const Array& expected) {
  if (actual.sizes != expected.sizes || actual.values.size() != expected.values.size()) {
    return "the sizes differ";
  }
  const double magnitude = mean_finite_magnitude(expected.values);
  for (size_t i = 0; i < expected.values.size(); ++i) {
    const double error = std::abs(actual.values[i] - expected.values[i]);
    if (!std::isfinite(error) || error > kTolerance * (std::abs(expected.values[i]) + magnitude)) {
      return std::format("element {} is {:.7g}, not {:.7g}", i, actual.values[i],
                         expected.values[i]);
    }
  }
  return std::nullopt;
}

}  // namespace

void write_answer(const Answer& answer, const std::filesystem::path& path) {
  create_directories(path.parent_path());
  std::ofstream out(path, std::ios::binary);
  for (const Array& array : answer) {
    write_vector(out, array.sizes);
    write_vector(out, array.values);
  }
  if (!out.flush()) throw std::runtime_error("cannot write the answer " + path.string());
}

Answer read_answer(const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  Answer answer;
  while (in.peek() != std::ifstream::traits_type::eof()) {
    answer.push_back({.sizes = read_vector<int64_t>(in), .values = read_vector<double>(in)});
  }
  if (in.fail() || answer.empty()) {
    throw std::runtime_error("cannot read the answer " + path.string());
  }
  return answer;
}

std::optional<std::string> find_disagreement(const Answer& actual, const Answer& expected) {
  if (actual.size() != expected.size()) {
    return std::format("there are {} outputs, not {}", actual.size(), expected.size());
  }
  for (size_t i = 0; i < expected.size(); ++i) {
    if (const auto difference = find_array_disagreement(actual[i], expected[i])) {
      return std::format("output {}: {}", i, *difference);
    }
  }
  return std::nullopt;
}

}  // namespace taper::benchmarks
