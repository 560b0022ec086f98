// tensordot and einsum: sums over named dims, as permutations around one batched product.

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "aten/generated/matmul_ops.h"
#include "aten/ops/matmul/einsum_equation.h"
#include "aten/ops/matmul/matrix_sizes.h"
#include "aten/ops/matmul/product.h"

namespace at {
namespace {

DimVector join(std::initializer_list<IntArrayRef> lists) {
  DimVector joined;
  for (const IntArrayRef list : lists) joined.append(list.begin(), list.end());
  return joined;
}

DimVector sizes_at(const Tensor& tensor, IntArrayRef dims) {
  DimVector sizes;
  for (const int64_t dim : dims) sizes.push_back(tensor.size(dim));
  return sizes;
}

DimVector other_dims(const Tensor& tensor, IntArrayRef dims) {
  DimVector others;
  for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
    if (std::ranges::find(dims, dim) == dims.end()) others.push_back(dim);
  }
  return others;
}

// Merges the dims `rows` and the dims `cols` into matrices. Any dim not listed has size 1.
Tensor as_matrices(const Tensor& tensor, IntArrayRef batch, IntArrayRef rows, IntArrayRef cols) {
  const DimVector listed = join({batch, rows, cols});
  const int64_t height = c10::detail::checked_numel(sizes_at(tensor, rows));
  const int64_t width = c10::detail::checked_numel(sizes_at(tensor, cols));
  return tensor.permute(join({listed, other_dims(tensor, listed)}))
      .reshape(ops::batch_of(sizes_at(tensor, batch), {height, width}));
}

// The dims of a product's operands, by the part that they play.
struct Roles {
  DimVector a_batch, a_kept, a_summed;
  DimVector b_batch, b_kept, b_summed;
};

// The result has the batch dims, then those kept of `a`, then those kept of `b`.
Tensor contract(const char* op, const Tensor& a, const Tensor& b, const Roles& roles) {
  const Tensor product =
      ops::multiply(ops::Output(op), "BmmBackward0",
                    {as_matrices(a, roles.a_batch, roles.a_kept, roles.a_summed)},
                    {as_matrices(b, roles.b_batch, roles.b_summed, roles.b_kept)});
  return product.view(
      join({sizes_at(a, roles.a_batch), sizes_at(a, roles.a_kept), sizes_at(b, roles.b_kept)}));
}

DimVector distinct_dims(const char* op, IntArrayRef dims, const Tensor& tensor) {
  DimVector wrapped;
  for (const int64_t dim : dims) {
    TORCH_CHECK_INDEX(tensor.dim() > 0, op, ": a 0-dim tensor has no dim ", dim);
    wrapped.push_back(ops::wrap_dim(op, dim, tensor.dim()));
    TORCH_CHECK(std::ranges::count(wrapped, wrapped.back()) == 1, op, ": dim ", wrapped.back(),
                " appears multiple times in the list of dims ", dims);
  }
  return wrapped;
}

// Gives an operand one dim for each label of the equation, of size 1 where it lacks the label.
Tensor align(Tensor operand, DimVector labels, int64_t label_count) {
  for (size_t first = 0; first < labels.size();) {
    const int64_t label = labels[first];
    const int64_t* second = std::find(labels.begin() + first + 1, labels.end(), label);
    if (second == labels.end()) {
      ++first;
      continue;
    }
    operand = operand.diagonal(0, first, second - labels.begin()).movedim(-1, first);
    labels.erase(second);
  }
  DimVector order;
  DimVector sizes(label_count, 1);
  for (int64_t label = 0; label < label_count; ++label) {
    const int64_t dim = std::ranges::find(labels, label) - labels.begin();
    if (dim == operand.dim()) continue;
    order.push_back(dim);
    sizes[label] = operand.size(dim);
  }
  return operand.permute(order).view(sizes);
}

// Multiplies two aligned operands and sums over `summed`. The result is aligned too.
Tensor contract_aligned(Tensor a, Tensor b, IntArrayRef summed) {
  Roles roles;
  DimVector only_a;
  DimVector only_b;
  for (int64_t dim = 0; dim < a.dim(); ++dim) {
    const bool is_summed = std::ranges::find(summed, dim) != summed.end();
    const bool in_a = a.size(dim) != 1;
    const bool in_b = b.size(dim) != 1;
    if (in_a && in_b) {
      (is_summed ? roles.a_summed : roles.a_batch).push_back(dim);
    } else if (in_a) {
      (is_summed ? only_a : roles.a_kept).push_back(dim);
    } else if (in_b) {
      (is_summed ? only_b : roles.b_kept).push_back(dim);
    }
  }
  if (!only_a.empty()) a = a.sum(only_a, /*keepdim=*/true);
  if (!only_b.empty()) b = b.sum(only_b, /*keepdim=*/true);
  if (roles.a_summed.empty()) return a * b;
  roles.b_batch = roles.a_batch;
  roles.b_summed = roles.a_summed;
  if (!roles.a_kept.empty() && !roles.b_kept.empty() && roles.b_kept.back() < roles.a_kept[0]) {
    // In this order the result needs no transposition.
    std::swap(a, b);
    std::swap(roles.a_kept, roles.b_kept);
  }
  return align(contract("einsum", a, b, roles), join({roles.a_batch, roles.a_kept, roles.b_kept}),
               a.dim());
}

// Removes the two operands that the path names for this step, or else the first two.
std::pair<Tensor, Tensor> take_pair(std::vector<Tensor>& operands, OptionalIntArrayRef path,
                                    size_t step) {
  const auto [first, second] = path ? std::minmax({(*path)[2 * step], (*path)[(2 * step) + 1]})
                                    : std::pair<int64_t, int64_t>{0, 1};
  TORCH_CHECK(first >= 0 && first != second && second < std::ssize(operands), "einsum: step ", step,
              " of the path must name two of ", operands.size(), " operands, got ", first, " and ",
              second);
  std::pair pair{operands[first], operands[second]};
  operands.erase(operands.begin() + second);
  operands.erase(operands.begin() + first);
  return pair;
}

}  // namespace

Tensor ops::tensordot(const Tensor& self, const Tensor& other, IntArrayRef dims_self,
                      IntArrayRef dims_other) {
  TORCH_CHECK(dims_self.size() == dims_other.size(),
              "tensordot: both lists of dims must have the same length, got ", dims_self, " and ",
              dims_other);
  check_same_dtype("tensordot", self, other);
  Roles roles;
  roles.a_summed = distinct_dims("tensordot", dims_self, self);
  roles.b_summed = distinct_dims("tensordot", dims_other, other);
  roles.a_kept = other_dims(self, roles.a_summed);
  roles.b_kept = other_dims(other, roles.b_summed);
  Tensor a = self;
  Tensor b = other;
  for (size_t i = 0; i < dims_self.size(); ++i) {
    const int64_t a_size = a.size(dims_self[i]);
    const int64_t b_size = b.size(dims_other[i]);
    if (a_size == b_size) continue;
    TORCH_CHECK(a_size == 1 || b_size == 1,
                "tensordot: contracted dims need to match, but self has size ", a_size, " in dim ",
                dims_self[i], " and other has size ", b_size, " in dim ", dims_other[i]);
    // A size of 1 broadcasts, so the other side can be summed first.
    if (b_size == 1) {
      a = a.sum(dims_self[i], /*keepdim=*/true, a.scalar_type());
    } else {
      b = b.sum(dims_other[i], /*keepdim=*/true, b.scalar_type());
    }
  }
  return contract("tensordot", a, b, roles);
}

Tensor ops::einsum(std::string_view equation, TensorList tensors, OptionalIntArrayRef path) {
  TORCH_CHECK(!tensors.empty(), "einsum: must provide at least one operand");
  const size_t steps = tensors.size() - 1;
  TORCH_CHECK(!path || path->size() == std::max<size_t>(2 * steps, 1), "einsum: a path for ",
              tensors.size(), " operands must have ", std::max<size_t>(2 * steps, 1),
              " entries, got ", *path);
  const EinsumLabels labels = label_dims(equation, tensors);
  std::vector<Tensor> operands;
  operands.reserve(tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i) {
    operands.push_back(align(tensors[i], labels.of_operands[i], labels.count));
  }

  DimVector summed(labels.count - labels.output_rank);
  std::iota(summed.begin(), summed.end(), labels.output_rank);
  if (steps == 0) return summed.empty() ? operands[0] : operands[0].sum(summed);
  for (size_t step = 0; step < steps; ++step) {
    auto [a, b] = take_pair(operands, path, step);
    // A label is summed as soon as no other operand needs it.
    DimVector finished;
    for (const int64_t dim : summed) {
      const auto lacks_dim = [dim](const Tensor& rest) { return rest.size(dim) == 1; };
      if (std::ranges::all_of(operands, lacks_dim)) finished.push_back(dim);
    }
    operands.insert(path ? operands.end() : operands.begin(),
                    contract_aligned(std::move(a), std::move(b), finished));
  }
  const Tensor& result = operands[0];
  return summed.empty() ? result : result.view(result.sizes().slice(0, labels.output_rank));
}

}  // namespace at
