// Reads a folder of labelled images in the MNIST layout:
//
//   train-images-idx3-ubyte   train-labels-idx1-ubyte
//   t10k-images-idx3-ubyte    t10k-labels-idx1-ubyte
//
// A name may also have `.idx` for `-idx`, `test` for `t10k`, and `.gz` at its end.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace taper::examples {

struct LabelledImages {
  int64_t count = 0;
  int64_t height = 0;
  int64_t width = 0;
  std::vector<uint8_t> pixels;
  std::vector<uint8_t> labels;
};

// Neither part is empty, all images have one size, and all labels are below `class_count`.
struct MnistFolder {
  LabelledImages train;
  LabelledImages test;
  int64_t class_count = 0;
};

// Throws FileError for a file that is missing or damaged, or that does not fit the others.
MnistFolder read_mnist_folder(const std::filesystem::path& folder);

}  // namespace taper::examples
