// The workloads as a Google Benchmark program, built once for Taper and once for each libtorch.
//
// Usage: PROGRAM [--benchmark_... flags] [ANSWERS_FOLDER]
// Given a folder, it times nothing, and writes each selected workload's answer there instead.

#include <benchmark/benchmark.h>
#include <torch/torch.h>

#include <filesystem>

#include "benchmarks/answer.h"
#include "benchmarks/workloads/call_overhead.h"
#include "benchmarks/workloads/core_operators.h"
#include "benchmarks/workloads/products.h"
#include "benchmarks/workloads/training.h"

namespace taper::benchmarks {
namespace {

// Enough for an optimizer's state to show in the answer, and for the allocators to settle.
constexpr int kWarmUpSteps = 2;

Workloads all_workloads() {
  Workloads workloads;
  add_call_overhead(workloads);
  add_training(workloads);
  add_products(workloads);
  add_core_operators(workloads);
  return workloads;
}

Step warmed_up(const Workload& workload) {
  torch::manual_seed(0);
  Step step = workload.prepare();
  for (int i = 0; i < kWarmUpSteps; ++i) step();
  return step;
}

void time_workload(benchmark::State& state, const Workload& workload) {
  const Step step = warmed_up(workload);
  while (state.KeepRunning()) benchmark::DoNotOptimize(step());
  state.counters["target"] = workload.target;
}

Answer to_answer(const Outcome& outcome) {
  Answer answer;
  for (const torch::Tensor& tensor : {outcome.value, outcome.gradient}) {
    if (!tensor.defined()) continue;
    const torch::Tensor doubles = tensor.detach().to(torch::kDouble).contiguous();
    const double* values = doubles.data_ptr<double>();
    answer.push_back({.sizes = tensor.sizes().vec(), .values = {values, values + tensor.numel()}});
  }
  return answer;
}

// Registered as a benchmark too, so that one filter selects both the answers and the timings.
void record_answer(benchmark::State& state, const Workload& workload,
                   const std::filesystem::path& folder) {
  while (state.KeepRunning())
    write_answer(to_answer(warmed_up(workload)()), folder / workload.name);
}

}  // namespace
}  // namespace taper::benchmarks

int main(int argc, char** argv) {
  using namespace taper::benchmarks;
  benchmark::Initialize(&argc, argv);
  const bool records_answers = argc == 2 && argv[1][0] != '-';
  if (!records_answers && benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  for (const Workload& workload : all_workloads()) {
    if (records_answers) {
      benchmark::RegisterBenchmark(workload.name, record_answer, workload, argv[1])->Iterations(1);
    } else {
      benchmark::RegisterBenchmark(workload.name, time_workload, workload)->UseRealTime();
    }
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
