namespace torch::autograd {

void stray() {}

}  // namespace torch::autograd
