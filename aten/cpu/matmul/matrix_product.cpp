// Maps arrays of any rank and dtype onto the products of aten/cpu/gemm.

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>

#include "aten/cpu/gemm/gemm.h"
#include "aten/generated/matmul_kernels.h"
#include "aten/generated/memory_kernels.h"
#include "aten/parallel/parallel.h"
#include "c10/layout.h"
#include "c10/memory_pool.h"

namespace at::cpu {
namespace {

struct Arguments {
  const Array& out;
  const Array& a;
  bool transpose_a;
  const Array& b;
  bool transpose_b;
  const Scalar& alpha;
  const Array& addend;
  const Scalar& beta;
};

// An operand's last two dims. A vector counts as one row.
template <typename T>
struct Matrix {
  Matrix(const Array& array, bool transposed)
      : rows(array.dim() == 1 ? 1 : array.sizes[array.dim() - 2]),
        cols(array.sizes[array.dim() - 1]),
        view{array.as<T>(), array.dim() == 1 ? 0 : array.strides[array.dim() - 2],
             array.strides[array.dim() - 1]} {
    if (transposed) {
      std::swap(rows, cols);
      view = view.transposed();
    }
  }

  int64_t rows;
  int64_t cols;
  MatrixView<const T> view;
};

// The stride of the batch dim that is `depth` dims out from the matrices, or 0 if it broadcasts.
int64_t batch_stride(const Array& array, int64_t depth) {
  const int64_t dim = array.dim() - 3 - depth;
  return dim < 0 || array.sizes[dim] == 1 ? 0 : array.strides[dim];
}

// Takes a batch dim as more rows of one product, if B is shared and the rows are evenly spaced.
template <typename T>
bool fold_into_rows(Product<T>& p, const BatchDim& dim) {
  if (dim.strides.b != 0) return false;
  if (p.m == 1) {
    p.a.row_stride = dim.strides.a;
    p.c.row_stride = dim.strides.c;
  }
  if (dim.strides.a != p.m * p.a.row_stride || dim.strides.c != p.m * p.c.row_stride) return false;
  p.m *= dim.count;
  return true;
}

bool is_contiguous_row(const Array& addend, int64_t n) {
  return addend.numel == n && addend.is_contiguous && (n == 1 || addend.sizes.back() == n);
}

// Unsigned arithmetic wraps, as the narrower integers do when they are stored.
void multiply_integers(const Product<uint64_t>& first, std::span<const BatchDim> dims) {
  const int64_t grain = internal::GRAIN_SIZE / (first.n * (first.k + 1));
  parallel_for(0, count_products(dims) * first.m, grain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const Product<uint64_t> p = product_at(first, dims, i / first.m).rows(i % first.m, 1);
      for (int64_t col = 0; col < p.n; ++col) {
        p.c(0, col) = (p.beta == 0 ? 0 : p.beta * p.c(0, col)) + (p.bias ? p.bias[col] : 0);
      }
      for (int64_t term = 0; term < p.k; ++term) {
        const uint64_t factor = p.alpha * p.a(0, term);
        for (int64_t col = 0; col < p.n; ++col) p.c(0, col) += factor * p.b(term, col);
      }
    }
  });
}

template <typename T>
void multiply(const Arguments& args) {
  const Array& out = args.out;
  const Matrix<T> a(args.a, args.transpose_a);
  const Matrix<T> b(args.b, args.transpose_b || args.b.dim() == 1);
  int64_t batch_rank = out.dim();
  const int64_t col_stride = args.b.dim() == 1 ? 1 : out.strides[--batch_rank];
  const int64_t row_stride = args.a.dim() == 1 ? 1 : out.strides[--batch_rank];
  Product<T> p{a.rows, b.cols, a.cols, a.view, b.view, {out.as<T>(), row_stride, col_stride}};
  using Number = std::conditional_t<std::is_integral_v<T>, int64_t, T>;
  p.alpha = args.alpha.wrap_to<Number>();

  if (args.addend.defined() && !args.beta.equal(0)) {
    const bool is_out = args.addend.data == out.data;
    if (!is_out && args.beta.equal(1) && is_contiguous_row(args.addend, p.n)) {
      p.bias = args.addend.as<T>();
    } else {
      if (!is_out) copy_elements(out, args.addend);
      p.beta = args.beta.wrap_to<Number>();
    }
  }

  SmallVector<BatchDim, 4> dims;
  for (int64_t depth = 0; depth < batch_rank; ++depth) {
    const int64_t d = batch_rank - 1 - depth;
    const BatchDim dim{out.sizes[d],
                       {batch_stride(args.a, depth), batch_stride(args.b, depth), out.strides[d]}};
    if (dim.count > 1 && !fold_into_rows(p, dim)) dims.push_back(dim);
  }
  if constexpr (std::is_integral_v<T>) {
    multiply_integers(p, {dims.data(), dims.size()});
  } else if (dims.empty()) {
    gemm(p);
  } else {
    gemm_batched(p, {dims.data(), dims.size()});
  }
}

// An array of the same sizes in the dtype that products compute in. A dense one keeps its strides,
// so that converting it transposes nothing.
class WideArray {
 public:
  WideArray(const Array& like, ScalarType dtype)
      : buffer_(like.numel, elementSize(dtype)),
        strides_(c10::detail::is_dense(like.sizes, like.strides)
                     ? DimVector(like.strides)
                     : c10::detail::strides_for(like.sizes, MemoryFormat::Contiguous)),
        array_{buffer_.data(),
               like.sizes,
               strides_,
               like.numel,
               dtype,
               c10::detail::has_format(like.sizes, strides_, MemoryFormat::Contiguous)} {}

  const Array& array() const { return array_; }

  const Array& load(const Array& source) const {
    copy_elements(array_, source);
    return array_;
  }

 private:
  c10::detail::AlignedBuffer buffer_;
  DimVector strides_;
  Array array_;
};

template <typename T>
void multiply_widened(const Arguments& args, ScalarType dtype) {
  const WideArray out(args.out, dtype);
  const WideArray a(args.a, dtype);
  const WideArray b(args.b, dtype);
  multiply<T>({out.array(), a.load(args.a), args.transpose_a, b.load(args.b), args.transpose_b,
               args.alpha, args.addend.defined() ? out.load(args.addend) : args.addend, args.beta});
  copy_elements(args.out, out.array());
}

}  // namespace
}  // namespace at::cpu

namespace at {

void cpu::matrix_product(const Array& out, const Array& a, bool transpose_a, const Array& b,
                         bool transpose_b, const Scalar& alpha, const Array& addend,
                         const Scalar& beta) {
  if (out.numel == 0) return;
  const Arguments args{out, a, transpose_a, b, transpose_b, alpha, addend, beta};
  switch (out.dtype) {
    case kFloat:
      return multiply<float>(args);
    case kDouble:
      return multiply<double>(args);
    case kLong:
      return multiply<uint64_t>(args);
    case kHalf:
    case kBFloat16:
      return multiply_widened<float>(args, kFloat);
    default:
      return multiply_widened<uint64_t>(args, kLong);
  }
}

}  // namespace at
