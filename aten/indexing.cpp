#include "aten/indexing.h"

#include <algorithm>
#include <string_view>

#include "aten/ops/index/advanced.h"
#include "aten/ops/support/forms.h"
#include "aten/ops/support/support.h"

namespace at {
namespace {

using indexing::Slice;
using indexing::TensorIndex;
using ops::is_mask;

int64_t dims_consumed(const TensorIndex& index) {
  if (index.is_tensor()) return is_mask(index.tensor()) ? index.tensor().dim() : 1;
  return index.is_integer() || index.is_slice() ? 1 : 0;
}

// Applies the subscripts that give a view, and lists the others for the index operators.
class Subscripted {
 public:
  Subscripted(const char* op, const Tensor& self, ArrayRef<TensorIndex> indices);

  const Tensor& view() const { return view_; }
  bool is_basic() const { return tensors_.empty(); }
  TensorList tensors() const { return tensors_; }

 private:
  int64_t next_size() const;
  void select(int64_t index);
  void slice(const Slice& range);
  void add_boolean(bool value);
  void add_tensor(const Tensor& index, int64_t dims);

  const char* op_;
  Tensor view_;
  // The next dim of the view, and the dims before it that `tensors_` does not reach yet.
  int64_t dim_ = 0;
  int64_t gap_ = 0;
  SmallVector<Tensor, 4> tensors_;
};

Subscripted::Subscripted(const char* op, const Tensor& self, ArrayRef<TensorIndex> indices)
    : op_(op), view_(self) {
  ops::check_operand(op, "self", self);
  TORCH_CHECK(!indices.empty(), op, ": an empty list of indices is not valid");
  int64_t consumed = 0;
  for (const TensorIndex& index : indices) {
    if (index.is_tensor()) ops::check_operand(op, "indices", index.tensor());
    consumed += dims_consumed(index);
  }
  TORCH_CHECK_INDEX(consumed <= self.dim(), op, ": too many indices for tensor of dimension ",
                    self.dim(), " (got ", consumed, ")");

  for (const TensorIndex& index : indices) {
    const Tensor& tensor = index.tensor();
    if (index.is_integer()) {
      select(index.integer());
    } else if (index.is_slice()) {
      slice(index.slice());
    } else if (index.is_ellipsis()) {
      dim_ += self.dim() - consumed;
      gap_ += self.dim() - consumed;
    } else if (index.is_none()) {
      view_ = view_.unsqueeze(dim_++);
      ++gap_;
    } else if (index.is_boolean()) {
      add_boolean(index.boolean());
    } else if (tensor.dim() > 0 || tensor.is_floating_point()) {
      add_tensor(tensor, dims_consumed(index));
    } else if (is_mask(tensor)) {
      add_boolean(tensor.item<bool>());
    } else {
      select(tensor.item<int64_t>());
    }
  }
}

// A second ellipsis can step past the last dim.
int64_t Subscripted::next_size() const {
  TORCH_CHECK_INDEX(dim_ < view_.dim(), op_, ": too many indices for sizes ", view_.sizes());
  return view_.sizes()[dim_];
}

void Subscripted::select(int64_t index) {
  const int64_t size = next_size();
  TORCH_CHECK_INDEX(index >= -size && index < size, op_, ": index ", index,
                    " is out of bounds for dimension ", dim_, " with size ", size);
  view_ = view_.select(dim_, index);
}

void Subscripted::slice(const Slice& range) {
  TORCH_CHECK_VALUE(range.step() > 0, op_, ": the step of a slice must be greater than zero, got ",
                    range.step());
  // Skipping a whole dim keeps its backward pass, a copy of the gradient, out of the graph.
  if (range.stop() < next_size() || range.start() != 0 || range.step() != 1) {
    view_ = view_.slice(dim_, range.start(), range.stop(), range.step());
  }
  ++dim_;
  ++gap_;
}

// A bool indexes a new dim of size 1, and takes its element or nothing.
void Subscripted::add_boolean(bool value) {
  view_ = view_.unsqueeze(dim_);
  add_tensor(at::zeros({value ? 1 : 0}, view_.options().dtype(kLong)), 1);
}

void Subscripted::add_tensor(const Tensor& index, int64_t dims) {
  for (; gap_ > 0; --gap_) tensors_.emplace_back();
  tensors_.push_back(index);
  dim_ += dims;
}

// As in NumPy, the values may have any number of leading dims of size 1.
Tensor without_leading_ones(const Tensor& values) {
  const IntArrayRef sizes = values.sizes();
  const auto* const first = std::ranges::find_if(sizes, [](int64_t size) { return size != 1; });
  return first == sizes.begin() ? values : values.view(IntArrayRef(first, sizes.end()));
}

}  // namespace

indexing::TensorIndex::TensorIndex(const char* text) : TensorIndex(Ellipsis) {
  TORCH_CHECK_VALUE(text != nullptr && std::string_view(text) == "...",
                    "TensorIndex: expected \"...\" for an ellipsis, but got \"",
                    text != nullptr ? text : "", "\"");
}

std::ostream& indexing::operator<<(std::ostream& stream, const Slice& slice) {
  return stream << slice.start() << ':' << slice.stop() << ':' << slice.step();
}

std::ostream& indexing::operator<<(std::ostream& stream, const TensorIndex& index) {
  if (index.is_none()) return stream << "None";
  if (index.is_ellipsis()) return stream << "...";
  if (index.is_integer()) return stream << index.integer();
  if (index.is_boolean()) return stream << (index.boolean() ? "true" : "false");
  if (index.is_slice()) return stream << index.slice();
  return at::operator<<(stream, index.tensor());
}

std::ostream& indexing::operator<<(std::ostream& stream, const std::vector<TensorIndex>& indices) {
  stream << '(';
  for (size_t i = 0; i < indices.size(); ++i) stream << (i > 0 ? ", " : "") << indices[i];
  return stream << ')';
}

Tensor Tensor::index(ArrayRef<TensorIndex> indices) const {
  const Subscripted subscripted("index", *this, indices);
  if (!subscripted.is_basic())
    return ops::index_by_tensors("index", subscripted.view(), subscripted.tensors());
  return subscripted.view().is_same(*this) ? alias() : subscripted.view();
}

Tensor Tensor::index(std::initializer_list<TensorIndex> indices) const {
  return index(ArrayRef<TensorIndex>(indices));
}

Tensor& Tensor::index_put_(ArrayRef<TensorIndex> indices, const Tensor& values) const {
  ops::check_operand("index_put_", "values", values);
  const Subscripted subscripted("index_put_", *this, indices);
  const Tensor& target = subscripted.view();
  if (indices.size() == 1 && indices[0].is_boolean()) {
    // As in libtorch, `true` alone converts the values, and `false` alone accepts any.
    if (indices[0].boolean()) target.copy_(without_leading_ones(values));
  } else if (subscripted.is_basic()) {
    target.copy_(values.sizes() == target.sizes() ? values : without_leading_ones(values));
  } else {
    const ops::InPlaceCall call("index_put_", target, ops::needs_grad(target, values));
    call.finish(ops::index_put_by_tensors(call.output(), target, subscripted.tensors(),
                                          without_leading_ones(values), /*accumulate=*/false));
  }
  return const_cast<Tensor&>(*this);
}

Tensor& Tensor::index_put_(ArrayRef<TensorIndex> indices, const Scalar& value) const {
  ops::check_operand("index_put_", "self", *this);
  ops::check_fits("index_put_", value, scalar_type());
  return index_put_(indices, ops::wrap(value).to(scalar_type()));
}

Tensor& Tensor::index_put_(std::initializer_list<TensorIndex> indices, const Tensor& values) const {
  return index_put_(ArrayRef<TensorIndex>(indices), values);
}

Tensor& Tensor::index_put_(std::initializer_list<TensorIndex> indices, const Scalar& value) const {
  return index_put_(ArrayRef<TensorIndex>(indices), value);
}

}  // namespace at
