#include "examples/mnist_folder.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "examples/idx_file.h"

namespace taper::examples {
namespace {

namespace fs = std::filesystem;

struct Content {
  std::string_view name;
  size_t dimensions;
};
constexpr Content kImages{.name = "images", .dimensions = 3};
constexpr Content kLabels{.name = "labels", .dimensions = 1};

struct SplitPaths {
  fs::path images;
  fs::path labels;
};

fs::path find_file(const fs::path& folder, const std::vector<std::string_view>& prefixes,
                   Content content) {
  std::vector<fs::path> spellings;
  for (const std::string_view prefix : prefixes) {
    for (const std::string_view idx : {"-idx", ".idx"}) {
      for (const std::string_view ending : {"-ubyte", "-ubyte.gz"}) {
        spellings.push_back(
            folder / absl::StrCat(prefix, "-", content.name, idx, content.dimensions, ending));
      }
    }
  }
  // Some archives unpack to folders with these names, beside the files.
  const auto found =
      std::ranges::find_if(spellings, [](const fs::path& path) { return is_regular_file(path); });
  if (found == spellings.end()) throw FileError(spellings[0], "no such file, with or without .gz");
  return *found;
}

SplitPaths find_split(const fs::path& folder, const std::vector<std::string_view>& prefixes) {
  fs::path images = find_file(folder, prefixes, kImages);
  return {.images = std::move(images), .labels = find_file(folder, prefixes, kLabels)};
}

IdxArray read_content(const fs::path& path, Content content) {
  IdxArray array = read_idx(path);
  const std::string sizes = absl::StrCat("[", absl::StrJoin(array.sizes, ", "), "]");
  if (array.sizes.size() != content.dimensions) {
    throw FileError(path, absl::StrCat("expected ", content.name, ", a ", content.dimensions,
                                       "-dimensional array, but the sizes are ", sizes));
  }
  if (array.values.empty()) {
    throw FileError(path, absl::StrCat("holds no ", content.name, ": the sizes are ", sizes));
  }
  return array;
}

LabelledImages read_split(const SplitPaths& paths) {
  IdxArray images = read_content(paths.images, kImages);
  IdxArray labels = read_content(paths.labels, kLabels);
  if (labels.sizes[0] != images.sizes[0]) {
    throw FileError(paths.labels,
                    absl::StrCat("holds ", labels.sizes[0], " labels, but ", paths.images.string(),
                                 " holds ", images.sizes[0], " images"));
  }
  return {.count = images.sizes[0],
          .height = images.sizes[1],
          .width = images.sizes[2],
          .pixels = std::move(images.values),
          .labels = std::move(labels.values)};
}

}  // namespace

MnistFolder read_mnist_folder(const fs::path& folder) {
  if (!is_directory(folder)) {
    throw FileError(folder, exists(folder) ? "expected the folder that holds the four MNIST files"
                                           : "no such folder");
  }
  const SplitPaths train_paths = find_split(folder, {"train"});
  const SplitPaths test_paths = find_split(folder, {"t10k", "test"});
  LabelledImages train = read_split(train_paths);
  LabelledImages test = read_split(test_paths);

  if (test.height != train.height || test.width != train.width) {
    throw FileError(test_paths.images, absl::StrCat("holds ", test.height, "x", test.width,
                                                    " images, but ", train_paths.images.string(),
                                                    " holds ", train.height, "x", train.width));
  }
  const int last_class = std::ranges::max(train.labels);
  if (const int label = std::ranges::max(test.labels); label > last_class) {
    throw FileError(test_paths.labels,
                    absl::StrCat("holds the label ", label, ", but those of ",
                                 train_paths.labels.string(), " end at ", last_class));
  }
  return {.train = std::move(train), .test = std::move(test), .class_count = last_class + 1};
}

}  // namespace taper::examples
