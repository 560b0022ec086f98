// A program that needs only //autograd.
#include <torch/autograd.h>

int main() {
  const torch::Tensor x = torch::empty({}).fill_(3).requires_grad_();
  (x * x).backward(torch::empty({}).fill_(1));
  TORCH_CHECK(x.grad().item<float>() == 6);
}
