// A program that needs only //nn:init.
#include <torch/nn/init.h>

int main() {
  const torch::Tensor weight = torch::empty({1}, torch::requires_grad());
  torch::nn::init::constant_(weight, 2);
  TORCH_CHECK(weight.is_leaf() && weight.item<float>() == 2);
}
