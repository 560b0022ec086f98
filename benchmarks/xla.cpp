// The XLA rows of the comparison: each step on Taper's CPU device, on its XLA device, and under
// jax.jit. Answers of the two devices that disagree fail the run.
//
//   ./bazelw run --config=xla --config=peer //benchmarks:xla -- --filter=cnn
//
// Under --config=peer, Bazel passes the command that runs jax_steps.py as the arguments.

#include <torch/torch.h>
#include <torch/xla.h>

#include <chrono>
#include <iostream>
#include <limits>

#include "absl/strings/str_format.h"
#include "benchmarks/device_rows.h"
#include "benchmarks/table.h"
#include "benchmarks/workloads/to_answer.h"
#include "benchmarks/workloads/training.h"

namespace taper::benchmarks {
namespace {

constexpr int kWarmUpSteps = 2;
constexpr double kMostOverhead = 0.1;

struct Row {
  std::string model;
  Sizes sizes;
  Step (*make_step)(const Sizes&, torch::Device);

  std::string name() const { return "xla/" + model + "/" + shape_name(sizes); }
  bool is_chain() const { return model.ends_with("chain"); }
};

// {elements, links}. A link is three operators.
template <bool kHasTanh>
Step chain_step(const Sizes& sizes, torch::Device device) {
  const torch::Tensor x = torch::randn({sizes[0]}).to(device);
  return [=]() -> Outcome {
    torch::Tensor y = x;
    for (int64_t link = 0; link < sizes[1]; ++link) {
      y = y * -0.75 + x;
      y = kHasTanh ? y.tanh() : y.abs();
    }
    return {.value = y};
  };
}

std::vector<Row> all_rows() {
  const auto wide_mlp = [](const Sizes& sizes, torch::Device device) {
    return mlp_step(sizes, adam, device);
  };
  return {{"wide_mlp", {64, 1024, 1024, 1024}, wide_mlp},
          {"wide_mlp", {101, 777, 2049, 515}, wide_mlp},
          {"cnn", {16, 1, 28, 28, 32, 64}, cnn_step},
          {"cnn", {19, 3, 35, 33, 24, 50, 100}, cnn_step},
          {"transformer", {4, 64, 128, 4}, transformer_step},
          {"transformer", {3, 197, 96, 3}, transformer_step},
          {"chain", {4'000'000, 20}, chain_step<false>},
          {"tanh_chain", {4'000'000, 20}, chain_step<true>}};
}

double seconds_in_plugin() {
  const torch::xla::Metrics metrics = torch::xla::metrics();
  return metrics.execute_seconds + metrics.transfer_seconds;
}

// A row on one device, with the times of its best round.
class Contestant {
 public:
  Contestant(const Row& row, torch::Device device) {
    torch::manual_seed(0);
    step_ = row.make_step(row.sizes, device);
    for (int i = 0; i < kWarmUpSteps; ++i) run();
    answer_ = to_answer(run());
  }

  void take_turn() {
    using Clock = std::chrono::steady_clock;
    torch::xla::reset_metrics();
    const Clock::time_point start = Clock::now();
    double elapsed = 0;
    int steps = 0;
    for (; elapsed < kSecondsPerRound; ++steps) {
      run();
      elapsed = std::chrono::duration<double>(Clock::now() - start).count();
    }
    if (elapsed / steps >= seconds_) return;
    seconds_ = elapsed / steps;
    plugin_seconds_ = seconds_in_plugin() / steps;
  }

  const Answer& answer() const { return answer_; }
  double seconds() const { return seconds_; }
  double plugin_seconds() const { return plugin_seconds_; }

 private:
  Outcome run() const {
    Outcome outcome = step_();
    torch::xla::sync();
    return outcome;
  }

  Step step_;
  Answer answer_;
  double seconds_ = std::numeric_limits<double>::infinity();
  double plugin_seconds_ = 0;
};

std::string jax_time(const Row& row, const std::vector<std::string>& command) {
  if (command.empty()) return "needs --config=peer";
  return time_text(peer_seconds("JAX", command, row.model, shape_name(row.sizes)));
}

Cells measure(const Row& row, const std::vector<std::string>& jax_command) {
  Contestant cpu(row, torch::kCPU);
  Contestant xla(row, torch::kXLA);
  check_agreement(row.name(), xla.answer(), cpu.answer());
  for (int round = 0; round < round_count(); ++round) {
    cpu.take_turn();
    xla.take_turn();
  }
  const double overhead = (xla.seconds() / xla.plugin_seconds()) - 1;
  return {row.name(),
          time_text(cpu.seconds()),
          time_text(xla.seconds()),
          jax_time(row, jax_command),
          time_text(xla.plugin_seconds()),
          absl::StrFormat("%.1f%%", 100 * overhead),
          row.is_chain() ? "beats the CPU" : absl::StrFormat("adds %.0f%%", 100 * kMostOverhead),
          verdict(row.is_chain() ? xla.seconds() < cpu.seconds() : overhead <= kMostOverhead)};
}

void print_rows(const std::vector<std::string>& peer_command) {
  std::vector<Cells> lines = {
      {"Work", "CPU", "XLA", "jax.jit", "In the plugin", "Taper adds", "Target", "Result"}};
  for (const Row& row : all_rows()) {
    if (!is_selected(row.name())) continue;
    lines.push_back(measure(row, peer_command));
  }
  std::cout << markdown_table(lines) << '\n';
}

}  // namespace
}  // namespace taper::benchmarks

int main(int argc, char** argv) {
  return taper::benchmarks::run_with_flags(argc, argv, taper::benchmarks::print_rows);
}
