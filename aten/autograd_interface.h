// What operators need from autograd, as abstract classes. A tensor gains an AutogradInterface only
// through //autograd, so //aten links without it, and a program holds only the derivatives of the
// operators that it reaches. Operators use aten/ops/support/derivative.h, not this file.
#pragma once

#include <cstddef>
#include <memory>

#include "aten/tensor.h"

namespace at::detail {

// One step of a backward pass: from the gradients of an operator's results to those of its inputs.
class Backward {
 public:
  // Undefined if nothing used that result. At least one is defined.
  virtual const Tensor& grad(size_t result = 0) const = 0;
  virtual Tensor grad_or_zeros(size_t result) const = 0;

  virtual bool needs(size_t input) const = 0;
  // The engine sums `grad` over broadcast dims and converts it to the input's dtype.
  virtual void set(size_t input, Tensor grad) = 0;

  // Throws if the tensor has been written to since it was saved.
  virtual Tensor saved(size_t index) const = 0;

 protected:
  ~Backward() = default;
};

class Derivative : public c10::detail::Pooled {
 public:
  virtual ~Derivative() = default;
  virtual void apply(Backward& step) const = 0;
};

// A tensor for a derivative to read: result number `result`, or else `*tensor`, or else nothing.
struct ToSave {
  const Tensor* tensor = nullptr;
  int result = -1;
};

struct Recording {
  const char* name;
  // An undefined or non-floating result gets no history.
  ArrayRef<const Tensor*> results;
  ArrayRef<const Tensor*> inputs;
  ArrayRef<ToSave> saved;
};

// The calls reach any tensor, not only the one that this state belongs to.
class AutogradInterface : public c10::detail::AutogradState {
 public:
  // Makes the derivative the history of the results.
  virtual void record(const Recording& recording, std::unique_ptr<Derivative> derivative) = 0;
  // Throws if history cannot describe a write to `self`.
  virtual void check_in_place(const char* op, const Tensor& self) = 0;
  // `self` has been overwritten with the values of `result`: it takes that history, and so does the
  // matching part of its base.
  virtual void rebase(const Tensor& self, const Tensor& result) = 0;
  // Only the history of `self` itself becomes that of `result`.
  virtual void replace_history(const Tensor& self, const Tensor& result) = 0;
  virtual bool is_leaf(const Tensor& tensor) = 0;
  // `self` must own this state.
  virtual const Tensor& grad(const Tensor& self) = 0;
};

inline AutogradInterface* autograd_of(const Tensor& tensor) {
  return static_cast<AutogradInterface*>(tensor.unsafeGetTensorImpl()->autograd());
}

// Why a view that is not plain cannot follow writes, for error messages.
const char* describe_restricted_view(const Tensor& view);

// Not null for a tensor that requires grad.
inline AutogradInterface* find_autograd(const Tensor& tensor) {
  const TensorImpl* impl = tensor.unsafeGetTensorImpl();
  if (impl->autograd() == nullptr && impl->base() != nullptr) impl = impl->base();
  return static_cast<AutogradInterface*>(impl->autograd());
}

}  // namespace at::detail
