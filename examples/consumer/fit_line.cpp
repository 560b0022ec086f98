// Fits a line to points by gradient descent, and fails unless it finds the line that made them.
#include <torch/torch.h>

#include <cmath>
#include <cstdlib>
#include <iostream>

int main() {
  constexpr double kSlope = 3.0;
  constexpr double kIntercept = -0.5;

  torch::manual_seed(0);
  const torch::Tensor x = torch::randn({64, 1});
  const torch::Tensor y = x * kSlope + kIntercept;

  torch::nn::Linear line(1, 1);
  torch::optim::SGD optimizer(line->parameters(), torch::optim::SGDOptions(0.1));
  for (int step = 0; step < 200; ++step) {
    optimizer.zero_grad();
    torch::mse_loss(line->forward(x), y).backward();
    optimizer.step();
  }

  const double slope = line->weight.item<double>();
  const double intercept = line->bias.item<double>();
  std::cout << "slope " << slope << ", intercept " << intercept << '\n';
  const bool found = std::abs(slope - kSlope) < 1e-3 && std::abs(intercept - kIntercept) < 1e-3;
  return found ? EXIT_SUCCESS : EXIT_FAILURE;
}
