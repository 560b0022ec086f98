// Whole training steps: clearing the gradients, forward, loss, backward and the optimizer's step.
#pragma once

#include <memory>

#include "benchmarks/workloads/workload.h"

namespace taper::benchmarks {

// The network and the loss of //examples:train_classifier.
template <typename Optimizer, typename Options>
Step classifier_step(int64_t batch_size, int64_t input_count, const Options& optimizer_options) {
  namespace nn = torch::nn;
  constexpr int64_t kClassCount = 10;
  const nn::Linear first_layer(input_count, 256);
  nn::Sequential network(first_layer, nn::ELU());
  network->push_back(nn::Linear(256, 128));
  network->push_back(nn::ELU());
  network->push_back(nn::Linear(128, kClassCount));
  const auto optimizer = std::make_shared<Optimizer>(network->parameters(), optimizer_options);
  const auto loss_options = nn::functional::CrossEntropyFuncOptions().label_smoothing(0.1);
  const torch::Tensor inputs = torch::randn({batch_size, input_count});
  const torch::Tensor labels = torch::randint(kClassCount, {batch_size});
  return [=]() mutable -> Outcome {
    optimizer->zero_grad();
    const torch::Tensor logits = network->forward(inputs);
    nn::functional::cross_entropy(logits, labels, loss_options).backward();
    optimizer->step();
    return {.value = logits, .gradient = first_layer->weight.grad()};
  };
}

inline void add_training(Workloads& workloads) {
  namespace optim = torch::optim;
  constexpr double kTarget = 2;
  // Batch size and inputs: the digits, Fashion-MNIST, and odd sizes.
  for (const std::vector<int64_t>& sizes : {std::vector<int64_t>{64, 64}, {64, 784}, {37, 203}}) {
    workloads.push_back({"training/classifier_adam/" + shape_name(sizes), kTarget, [=] {
                           return classifier_step<optim::Adam>(sizes[0], sizes[1],
                                                               optim::AdamOptions(1e-4));
                         }});
    workloads.push_back({"training/classifier_sgd/" + shape_name(sizes), kTarget, [=] {
                           return classifier_step<optim::SGD>(
                               sizes[0], sizes[1], optim::SGDOptions(0.01).momentum(0.9));
                         }});
  }
}

}  // namespace taper::benchmarks
