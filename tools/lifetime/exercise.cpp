#include "tools/lifetime/exercise.h"

#include <torch/torch.h>

namespace {

struct Counter : c10::WarningHandler {
  void process(const c10::Warning& /*warning*/) override { ++count; }
  int count = 0;
};

bool handler_receives_warnings() {
  Counter counter;
  const c10::WarningUtils::WarningHandlerGuard guard(&counter);
  TORCH_WARN("handled");
  return counter.count == 1;
}

bool check_throws() {
  try {
    TORCH_CHECK(torch::ones(2).numel() == 3, "expected ", 3);
  } catch (const c10::Error& error) {
    return error.msg() == "expected 3";
  }
  return false;
}

bool training_works() {
  torch::nn::Linear layer(300, 200);
  torch::optim::SGD optimizer(layer->parameters(), 1.0);
  torch::nn::init::zeros_(layer->weight);
  torch::nn::init::ones_(layer->bias);
  torch::elu(layer(torch::rand({400, 300}))).sum().backward();
  optimizer.step();
  return torch::equal(layer->bias, torch::full(200, -399.0));
}

bool all_works() { return handler_receives_warnings() && check_throws() && training_works(); }

}  // namespace

void exercise_taper(const char* moment) {
  TORCH_WARN("at ", moment);
  TORCH_WARN_ONCE("only once");
  bool works_on_thread = false;
  std::thread([&] {
    TORCH_WARN("on a thread at ", moment);
    works_on_thread = all_works();
  }).join();
  std::printf("%s %s\n", moment, all_works() && works_on_thread ? "ok" : "failed");
}
