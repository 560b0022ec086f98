// Trains an image classifier, and prints its accuracy on held-out images.
//
//   ./bazelw run //examples:train_classifier
//   ./bazelw run //examples:train_classifier -- --data_dir=/usr/share/datasets/fashion-mnist

#include <cmath>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "examples/classifier.h"
#include "examples/mnist_folder.h"
#include "tools/cpp/runfiles/runfiles.h"

using taper::examples::TrainingOptions;

ABSL_FLAG(std::string, data_dir, "",
          "A folder with the four files of an MNIST-format data set, gzipped or not. The UCI "
          "handwritten digits if empty.");
ABSL_FLAG(std::string, optimizer, "adam", "adam, or sgd (with momentum).");
ABSL_FLAG(int32_t, epochs, TrainingOptions().epochs, "Passes over the training images.");
ABSL_FLAG(int32_t, batch_size, TrainingOptions().batch_size, "Images per step.");
ABSL_FLAG(std::optional<double>, learning_rate, std::nullopt,
          "The rate of the first epoch, which then falls linearly. Suits the optimizer if empty.");
ABSL_FLAG(uint64_t, seed, TrainingOptions().seed, "Decides the first weights and the shuffling.");

namespace taper::examples {
namespace {

namespace fs = std::filesystem;

template <typename Number>
Number positive(std::string_view flag_name, Number value) {
  if (value > 0 && std::isfinite(value)) return value;
  throw std::invalid_argument(absl::StrCat("--", flag_name, " must be positive, got ", value));
}

OptimizerKind optimizer_named(const std::string& name) {
  const std::string lower_case = absl::AsciiStrToLower(name);
  if (lower_case == "adam") return OptimizerKind::kAdam;
  if (lower_case == "sgd") return OptimizerKind::kSgd;
  throw std::invalid_argument(absl::StrCat("--optimizer must be adam or sgd, got '", name, "'"));
}

TrainingOptions options_from_flags() {
  const std::optional<double> learning_rate = absl::GetFlag(FLAGS_learning_rate);
  if (learning_rate) positive("learning_rate", *learning_rate);
  return {.optimizer = optimizer_named(absl::GetFlag(FLAGS_optimizer)),
          .epochs = positive("epochs", absl::GetFlag(FLAGS_epochs)),
          .batch_size = positive("batch_size", absl::GetFlag(FLAGS_batch_size)),
          .learning_rate = learning_rate,
          .seed = absl::GetFlag(FLAGS_seed)};
}

fs::path digits_folder(const char* program) {
  using bazel::tools::cpp::runfiles::Runfiles;
  std::string error;
  const std::unique_ptr<Runfiles> runfiles(Runfiles::Create(program, &error));
  if (!runfiles) throw std::runtime_error("cannot find the digits; pass --data_dir: " + error);
  // A manifest of runfiles lists no folders, so ask for a file.
  return fs::path(runfiles->Rlocation("taper/examples/data/digits/train-images-idx3-ubyte.gz"))
      .parent_path();
}

// `bazel run` changes the working directory, and leaves the caller's in this variable.
fs::path from_callers_folder(const fs::path& path) {
  const char* callers_folder = std::getenv("BUILD_WORKING_DIRECTORY");
  return callers_folder != nullptr ? callers_folder / path : path;
}

void run(const std::vector<char*>& arguments) {
  if (arguments.size() > 1) {
    throw std::invalid_argument(absl::StrCat("unexpected argument '", arguments[1],
                                             "'; give a folder with --data_dir, or see --help"));
  }
  const TrainingOptions options = options_from_flags();
  const std::string data_dir = absl::GetFlag(FLAGS_data_dir);
  const MnistFolder data = read_mnist_folder(data_dir.empty() ? digits_folder(arguments[0])
                                                              : from_callers_folder(data_dir));
  std::cout << absl::StrFormat("%d training and %d test images of %dx%d pixels, in %d classes\n",
                               data.train.count, data.test.count, data.train.height,
                               data.train.width, data.class_count);
  const double accuracy = train_and_test(data, options);
  // Rounded down, so that the figure never flatters. The addend undoes the error of the division.
  std::cout << absl::StrFormat("test accuracy: %.2f\n", std::floor(100 * accuracy + 1e-9) / 100);
}

}  // namespace
}  // namespace taper::examples

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage("Trains an ELU network on images, and prints its test accuracy.");
  try {
    taper::examples::run(absl::ParseCommandLine(argc, argv));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
