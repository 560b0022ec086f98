// Tells a device's matrix_product that it serves a recurrent layer. libtorch gives those layers to
// cuDNN, so cuDNN's switch allows TF32 in them, and not cuBLAS's.
#pragma once

#include <utility>

namespace at::ops {

// Holds for its thread while it lives.
class LayerProducts {
 public:
  explicit LayerProducts(bool is_layer) : before_(std::exchange(t_are_current, is_layer)) {}
  LayerProducts(const LayerProducts&) = delete;
  LayerProducts& operator=(const LayerProducts&) = delete;
  ~LayerProducts() { t_are_current = before_; }

  static bool are_current() { return t_are_current; }

 private:
  static inline constinit thread_local bool t_are_current = false;

  bool before_;
};

}  // namespace at::ops
