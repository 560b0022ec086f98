// Taper's CUDA device against PyTorch on the same GPU, and against the GPU's memory. An answer that
// differs from the CPU's fails the run.
//
//   cuda [--filter=PATTERN] [--rounds=N] [/path/to/python pytorch_steps.py cuda]

#include <ATen/cuda/CUDAContext.h>
#include <torch/torch.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <limits>

#include "absl/strings/str_format.h"
#include "benchmarks/device_rows.h"
#include "benchmarks/table.h"
#include "benchmarks/workloads/core_operators.h"
#include "benchmarks/workloads/to_answer.h"
#include "benchmarks/workloads/training.h"

namespace taper::benchmarks {
namespace {

constexpr int kWarmUpSteps = 2;
constexpr double kShareOfBandwidth = 0.85;

using MakeStep = Step (*)(const Sizes&, torch::Device);

struct Row {
  std::string work;
  Sizes sizes;
  MakeStep make_step;
  // The least ratio of PyTorch's time to Taper's.
  double speed_up = 1;
  // For a row whose target is the bandwidth: how many arrays of its sizes it reads and writes.
  int arrays = 0;

  std::string name() const { return "cuda/" + work + "/" + shape_name(sizes); }
  // The devices draw different masks.
  bool has_dropout() const { return work == "transformer"; }
};

Step backward_step(const torch::Tensor& input, const torch::Tensor& output) {
  const torch::Tensor gradient = torch::rand(output.sizes()).to(output.device());
  return [=]() -> Outcome {
    return {torch::autograd::grad({output}, {input}, {gradient}, /*retain_graph=*/true)[0]};
  };
}

// {rows, columns, indices}
template <torch::Tensor (*kDraw)(int64_t, int64_t), int64_t kDim>
Step index_backward(const Sizes& sizes, torch::Device device) {
  const torch::Tensor table = torch::rand({sizes[0], sizes[1]}).to(device).requires_grad_();
  std::vector<torch::indexing::TensorIndex> indices(kDim, torch::indexing::Slice());
  indices.emplace_back(kDraw(sizes[kDim], sizes[2]).to(device));
  return backward_step(table, table.index(indices));
}

Step add_step(const Sizes& sizes, torch::Device device) {
  const torch::Tensor x = torch::randn(sizes).to(device);
  const torch::Tensor y = torch::randn(sizes).to(device);
  return [=]() -> Outcome { return {x + y}; };
}

Step elu_step(const Sizes& sizes, torch::Device device) {
  return [x = torch::randn(sizes).to(device)]() -> Outcome { return {torch::elu(x)}; };
}

Step elu_backward_step(const Sizes& sizes, torch::Device device) {
  const torch::Tensor x = torch::randn(sizes).to(device).requires_grad_();
  return backward_step(x, torch::elu(x));
}

std::vector<Row> all_rows() {
  std::vector<Row> rows;
  const auto add = [&](const std::string& work, MakeStep make_step,
                       const std::vector<Sizes>& shapes, double speed_up, int arrays = 0) {
    for (const Sizes& sizes : shapes) rows.push_back({work, sizes, make_step, speed_up, arrays});
  };
  add("index_distinct_rows", index_backward<distinct_indices, 0>,
      {{3001, 257, 2000}, {200'000, 128, 131'072}, {1'000'003, 7, 500'000}}, 2);
  add("index_hot_rows", index_backward<hot_indices, 0>,
      {{301, 257, 2000}, {10'000, 128, 131'072}, {5003, 7, 500'000}}, 5);
  add("index_inner_dim", index_backward<any_indices, 1>, {{4096, 4096, 2048}, {700'001, 9, 5}}, 2);

  // Each array is several times the size of any GPU's cache.
  const std::vector<Sizes> large = {{1 << 26}, {7001, 9999}};
  add("add", add_step, large, 1, 3);
  add("elu", elu_step, large, 1, 2);
  add("elu_backward", elu_backward_step, large, 1, 3);

  add(
      "small_mlp", [](const Sizes& s, torch::Device device) { return mlp_step(s, sgd, device); },
      {{32, 64, 256, 128}, {37, 203, 99}}, 3);
  add(
      "wide_mlp", [](const Sizes& s, torch::Device device) { return mlp_step(s, adam, device); },
      {{101, 777, 2049, 515}, {2048, 1024, 4096, 4096}}, 1);
  add("cnn", cnn_step, {{19, 3, 35, 33, 24, 50, 100}, {256, 3, 32, 32, 64, 128}}, 1);
  add("transformer", transformer_step, {{3, 197, 96, 3}, {32, 256, 512, 8}}, 1);
  add("lstm", lstm_step, {{19, 33, 101, 257, 1}, {64, 100, 256, 512, 2}}, 1);
  add(
      "sparse_nn",
      [](const Sizes& s, torch::Device device) {
        return recommender_step({s[0], s[1], s[2], s[3], s[4]}, device);
      },
      {{301, 13, 30'011, 21, 3}, {4096, 8, 1'000'000, 64, 10}}, 1);
  return rows;
}

Step warmed_up(const Row& row, torch::Device device) {
  torch::manual_seed(0);
  Step step = row.make_step(row.sizes, device);
  for (int i = 0; i < kWarmUpSteps; ++i) step();
  return step;
}

// The host waits for the GPU only at the end of a batch of steps, as a training loop does.
double seconds_per_step(const std::function<void()>& step) {
  using Clock = std::chrono::steady_clock;
  const auto time_batch = [&](int64_t steps) {
    torch::cuda::synchronize();
    const Clock::time_point start = Clock::now();
    for (int64_t i = 0; i < steps; ++i) step();
    torch::cuda::synchronize();
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  int64_t steps = 1;
  while (time_batch(steps) < kSecondsPerRound / 2) steps *= 2;
  double best = std::numeric_limits<double>::infinity();
  for (int round = 0; round < round_count(); ++round) best = std::min(best, time_batch(steps));
  return best / static_cast<double>(steps);
}

// The driver's copy is the measure of the bandwidth.
double seconds_per_array(const Sizes& sizes) {
  const torch::Tensor from = torch::zeros(sizes, torch::kCUDA);
  const torch::Tensor to = torch::empty_like(from);
  const auto copy = [&] {
    C10_CUDA_CHECK(cudaMemcpyAsync(to.data_ptr(), from.data_ptr(), from.nbytes(),
                                   cudaMemcpyDeviceToDevice, at::cuda::getCurrentCUDAStream()));
  };
  return seconds_per_step(copy) / 2;
}

Cells measure(const Row& row, const std::vector<std::string>& peer_command) {
  // The check needs float32's precision. Both contestants are timed with their default, TF32.
  at::globalContext().setAllowTF32CuDNN(false);
  const Step step = warmed_up(row, torch::kCUDA);
  if (!row.has_dropout()) {
    check_agreement(row.name(), to_answer(step()), to_answer(warmed_up(row, torch::kCPU)()));
  }
  at::globalContext().setAllowTF32CuDNN(true);
  const double seconds = seconds_per_step(step);

  Cells cells = {row.name(), time_text(seconds), "", "", "", ""};
  double ratio = 0;
  if (!peer_command.empty()) {
    const double peer = peer_seconds("PyTorch", peer_command, row.work, shape_name(row.sizes));
    ratio = peer / seconds;
    cells[2] = time_text(peer);
    cells[3] = format_ratio(ratio);
  }
  if (row.arrays > 0) {
    const double share = row.arrays * seconds_per_array(row.sizes) / seconds;
    cells[4] = absl::StrFormat("%.0f%% of the bandwidth", 100 * kShareOfBandwidth);
    cells[5] = absl::StrFormat("%d%%, %s", static_cast<int>(100 * share),
                               verdict(share >= kShareOfBandwidth));
  } else {
    cells[4] = format_ratio(row.speed_up);
    cells[5] = peer_command.empty() ? "needs PyTorch" : verdict(ratio >= row.speed_up);
  }
  return cells;
}

void print_rows(const std::vector<std::string>& peer_command) {
  std::cout << at::cuda::getCurrentDeviceProperties()->name << "\n\n";
  std::vector<Cells> lines = {{"Work", "Taper", "PyTorch", "Speed-up", "Target", "Result"}};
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
