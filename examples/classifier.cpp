#include "examples/classifier.h"

#include <torch/torch.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace taper::examples {
namespace {

namespace nn = torch::nn;
namespace optim = torch::optim;

// These were chosen by cross-validation on the digits' training rows.
constexpr double kSgdLearningRate = 0.1;
constexpr double kSgdMomentum = 0.9;
constexpr double kAdamLearningRate = 0.005;
constexpr double kLabelSmoothing = 0.1;

struct Rows {
  torch::Tensor inputs;
  torch::Tensor labels;
};

torch::Tensor copy_to_tensor(const std::vector<uint8_t>& bytes, torch::Dtype dtype) {
  torch::Tensor tensor = torch::empty({static_cast<int64_t>(bytes.size())}, torch::kUInt8);
  std::ranges::copy(bytes, tensor.data_ptr<uint8_t>());
  return tensor.to(dtype);
}

Rows to_rows(const LabelledImages& images) {
  return {.inputs = copy_to_tensor(images.pixels, torch::kFloat).view({images.count, -1}),
          .labels = copy_to_tensor(images.labels, torch::kLong)};
}

// Centres the pixels and gives them a range of 2, whether they ran to 16 or to 255. The test rows
// have no say in how.
void normalise(Rows& train, Rows& test) {
  const double mean = train.inputs.mean().item<double>();
  const double scale = 2 / std::max(train.inputs.max().item<double>(), 1.0);
  train.inputs.sub_(mean).mul_(scale);
  test.inputs.sub_(mean).mul_(scale);
}

nn::Sequential make_network(int64_t input_count, int64_t class_count) {
  // Arguments are evaluated in no fixed order, and the order decides which weights a seed gives.
  nn::Sequential network;
  network->push_back(nn::Linear(input_count, 256));
  network->push_back(nn::ELU());
  network->push_back(nn::Linear(256, 128));
  network->push_back(nn::ELU());
  network->push_back(nn::Linear(128, class_count));
  return network;
}

std::unique_ptr<optim::Optimizer> make_optimizer(const std::vector<torch::Tensor>& parameters,
                                                 const TrainingOptions& options) {
  if (options.optimizer == OptimizerKind::kSgd) {
    const double rate = options.learning_rate.value_or(kSgdLearningRate);
    return std::make_unique<optim::SGD>(parameters, optim::SGDOptions(rate).momentum(kSgdMomentum));
  }
  return std::make_unique<optim::Adam>(
      parameters, optim::AdamOptions(options.learning_rate.value_or(kAdamLearningRate)));
}

// Returns the mean loss.
double train_epoch(nn::Sequential& network, optim::Optimizer& optimizer, const Rows& rows,
                   int64_t batch_size, Progress& progress) {
  const auto loss_options =
      nn::functional::CrossEntropyFuncOptions().label_smoothing(kLabelSmoothing);
  const int64_t row_count = rows.labels.size(0);
  const torch::Tensor order = torch::randperm(row_count);
  double loss_sum = 0;
  for (int64_t start = 0; start < row_count; start += batch_size) {
    const int64_t count = std::min(batch_size, row_count - start);
    const torch::Tensor batch = order.narrow(0, start, count);
    optimizer.zero_grad();
    const torch::Tensor loss = nn::functional::cross_entropy(
        network->forward(rows.inputs.index({batch})), rows.labels.index({batch}), loss_options);
    loss.backward();
    optimizer.step();
    loss_sum += loss.item<double>() * static_cast<double>(count);
    progress.advance(count);
  }
  return loss_sum / static_cast<double>(row_count);
}

void train(nn::Sequential& network, const Rows& rows, const TrainingOptions& options,
           const Progress::Display& display) {
  const auto optimizer = make_optimizer(network->parameters(), options);
  const double first_rate = optimizer->defaults().get_lr();
  Progress progress(options.epochs * rows.labels.size(0), "images", display);
  for (int64_t epoch = 0; epoch < options.epochs; ++epoch) {
    const double elapsed = static_cast<double>(epoch) / static_cast<double>(options.epochs);
    optimizer->param_groups()[0].options().set_lr(first_rate * (1 - elapsed));
    const double loss = train_epoch(network, *optimizer, rows, options.batch_size, progress);
    if (!std::isfinite(loss)) {
      throw std::runtime_error(absl::StrCat("the loss diverged in epoch ", epoch + 1,
                                            "; try a learning rate below ", first_rate));
    }
    progress.set_status(absl::StrFormat("epoch %d/%d  loss %.4f", epoch + 1, options.epochs, loss));
  }
  progress.finish();
}

double accuracy(nn::Sequential& network, const Rows& rows) {
  const torch::NoGradGuard no_grad;
  network->eval();
  const torch::Tensor is_right = network->forward(rows.inputs).argmax(1).eq(rows.labels);
  return is_right.sum().item<double>() / static_cast<double>(is_right.numel());
}

}  // namespace

double train_and_test(const MnistFolder& data, const TrainingOptions& options,
                      const Progress::Display& display) {
  Rows train_rows = to_rows(data.train);
  Rows test_rows = to_rows(data.test);
  normalise(train_rows, test_rows);
  torch::manual_seed(options.seed);
  nn::Sequential network = make_network(train_rows.inputs.size(1), data.class_count);
  train(network, train_rows, options, display);
  return accuracy(network, test_rows);
}

}  // namespace taper::examples
