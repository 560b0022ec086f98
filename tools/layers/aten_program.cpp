// A program that needs only //aten, though its operators have derivatives.
#include <ATen/ATen.h>

int main() {
  const at::Tensor x = at::empty({}).fill_(3);
  TORCH_CHECK((x * x + x).item<float>() == 12);
}
