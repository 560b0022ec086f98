// Python's subscripts for Tensor::index and Tensor::index_put_.
//
//   using namespace at::indexing;
//   x.index({Slice(1, None, 2), None, "...", rows});  // x[1::2, None, ..., rows]
//   x.index_put_({x < 0}, 0);                         // x[x < 0] = 0
//
// Integers, slices, None and the ellipsis give a view. A tensor or a bool makes the result a copy.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <ostream>
#include <utility>
#include <vector>

#include "aten/tensor.h"

namespace at::indexing {

// The open ends of a slice.
inline constexpr int64_t INDEX_MIN = -(int64_t{1} << 62);
inline constexpr int64_t INDEX_MAX = -(INDEX_MIN + 1);

enum class TensorIndexType { None, Ellipsis, SymInt, Boolean, Slice, Tensor };

inline constexpr std::nullopt_t None = std::nullopt;

struct EllipsisIndexType final {};
inline constexpr EllipsisIndexType Ellipsis;

class Slice final {
 public:
  Slice(std::optional<int64_t> start = None, std::optional<int64_t> stop = None,
        std::optional<int64_t> step = None)
      : step_(step.value_or(1)),
        start_(start.value_or(step_ < 0 ? INDEX_MAX : 0)),
        stop_(stop.value_or(step_ < 0 ? INDEX_MIN : INDEX_MAX)) {
    TORCH_CHECK_VALUE(step_ != 0, "Slice: the step cannot be zero");
  }

  int64_t start() const { return start_; }
  int64_t stop() const { return stop_; }
  int64_t step() const { return step_; }

 private:
  int64_t step_;
  int64_t start_;
  int64_t stop_;
};

class TensorIndex final {
 public:
  TensorIndex(std::nullopt_t /*none*/) : type_(TensorIndexType::None) {}
  TensorIndex(EllipsisIndexType /*ellipsis*/) : type_(TensorIndexType::Ellipsis) {}
  // Only "...".
  TensorIndex(const char* text);
  TensorIndex(int64_t integer) : integer_(integer), type_(TensorIndexType::SymInt) {}
  template <std::integral T>
  TensorIndex(T value)
      : integer_(static_cast<int64_t>(value)),
        type_(std::same_as<T, bool> ? TensorIndexType::Boolean : TensorIndexType::SymInt) {}
  TensorIndex(Slice slice) : slice_(slice), type_(TensorIndexType::Slice) {}
  TensorIndex(Tensor tensor) : tensor_(std::move(tensor)), type_(TensorIndexType::Tensor) {}

  bool is_none() const { return type_ == TensorIndexType::None; }
  bool is_ellipsis() const { return type_ == TensorIndexType::Ellipsis; }
  bool is_integer() const { return type_ == TensorIndexType::SymInt; }
  bool is_boolean() const { return type_ == TensorIndexType::Boolean; }
  bool is_slice() const { return type_ == TensorIndexType::Slice; }
  bool is_tensor() const { return type_ == TensorIndexType::Tensor; }

  int64_t integer() const { return integer_; }
  bool boolean() const { return integer_ != 0; }
  const Slice& slice() const { return slice_; }
  const Tensor& tensor() const { return tensor_; }

 private:
  int64_t integer_ = 0;
  Slice slice_;
  Tensor tensor_;
  TensorIndexType type_;
};

std::ostream& operator<<(std::ostream& stream, const Slice& slice);
std::ostream& operator<<(std::ostream& stream, const TensorIndex& index);
std::ostream& operator<<(std::ostream& stream, const std::vector<TensorIndex>& indices);

}  // namespace at::indexing
