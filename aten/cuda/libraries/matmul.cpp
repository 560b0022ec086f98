// Matrix products, on cuBLAS.

#include "aten/cuda/generated/matmul.h"

#include <cublas_v2.h>

#include <algorithm>
#include <optional>

#include "aten/context.h"
#include "aten/cuda/generated/arithmetic.h"
#include "aten/cuda/generated/memory.h"
#include "aten/cuda/grid/indexer.h"
#include "aten/cuda/runtime/call.h"
#include "aten/ops/recurrent/layer_products.h"
#include "aten/ops/support/allocate.h"

namespace at::gpu {
namespace {

bool allows_tf32() {
  return ops::LayerProducts::are_current() ? globalContext().allowTF32CuDNN()
                                           : globalContext().allowTF32CuBLAS();
}

void check(cublasStatus_t status, const char* call) {
  TORCH_CHECK_WITH(OutOfMemoryError, status != CUBLAS_STATUS_ALLOC_FAILED,
                   "CUDA out of memory, in ", call);
  TORCH_CHECK(status == CUBLAS_STATUS_SUCCESS, "cuBLAS error: ", cublasGetStatusString(status),
              ", in ", call);
}

// The caller holds the queue's mutex.
cublasHandle_t handle_of(Queue& queue) {
  if (queue.cublas != nullptr) return queue.cublas;
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle), "cublasCreate");
  check(cublasSetStream(handle, queue.stream), "cublasSetStream");
  check(cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
        "cublasSetMathMode");
  return queue.cublas = handle;
}

cudaDataType type_of(ScalarType dtype) {
  if (dtype == kHalf) return CUDA_R_16F;
  if (dtype == kBFloat16) return CUDA_R_16BF;
  return dtype == kFloat ? CUDA_R_32F : CUDA_R_64F;
}

Tensor with_geometry(const Tensor& tensor, IntArrayRef sizes, IntArrayRef strides) {
  return ops::make_alias(tensor, sizes, strides, tensor.storage_offset());
}

// With a new dim of size 1, before the last `later_dims`.
Tensor with_unit_dim(const Tensor& tensor, int64_t later_dims) {
  DimVector sizes(tensor.sizes());
  DimVector strides(tensor.strides());
  sizes.insert(sizes.end() - later_dims, 1);
  strides.insert(strides.end() - later_dims, 1);
  return with_geometry(tensor, sizes, strides);
}

Tensor swapped_if(bool is_swapped, const Tensor& tensor) {
  if (!is_swapped) return tensor;
  DimVector sizes(tensor.sizes());
  DimVector strides(tensor.strides());
  std::swap(sizes.end()[-1], sizes.end()[-2]);
  std::swap(strides.end()[-1], strides.end()[-2]);
  return with_geometry(tensor, sizes, strides);
}

// Matrices as cuBLAS takes them: one stride is 1, and the batch has a single one.
struct Matrices {
  static std::optional<Matrices> of(const Tensor& tensor, IntArrayRef batch) {
    const size_t rank = tensor.dim() - 2;
    const Dims steps = merged(
        dims_of(batch, {Geometry(tensor.sizes().slice(0, rank), tensor.strides().slice(0, rank))}));
    if (steps.size() > 1) return std::nullopt;
    for (const bool is_row_major : {true, false}) {
      const int64_t inner = is_row_major ? -1 : -2;
      const int64_t outer = is_row_major ? -2 : -1;
      const int64_t lead = tensor.size(outer) == 1 ? tensor.size(inner) : tensor.stride(outer);
      if ((tensor.size(inner) == 1 || tensor.stride(inner) == 1) && lead >= tensor.size(inner) &&
          lead <= INT32_MAX) {
        return Matrices{tensor, tensor.size(-2), is_row_major, lead, steps[0].strides[0]};
      }
    }
    return std::nullopt;
  }

  // On a copy, if need be.
  static Matrices readable(const Tensor& tensor, IntArrayRef batch) {
    if (std::optional<Matrices> direct = of(tensor, batch)) return *std::move(direct);
    const bool is_shared = tensor.numel() == tensor.size(-2) * tensor.size(-1);
    DimVector sizes(is_shared ? tensor.sizes().slice(0, tensor.dim() - 2) : batch);
    sizes.append(tensor.sizes().end() - 2, tensor.sizes().end());
    const Tensor copy = ops::allocate(sizes, tensor);
    gpu::copy_elements(copy, tensor);
    return *of(copy, batch);
  }

  bool is_one_tall_matrix() const { return is_row_major && batch_stride == rows * lead; }

  Tensor tensor;
  int64_t rows;
  bool is_row_major;
  int64_t lead;
  int64_t batch_stride;
};

void multiply(const Matrices& out, const Matrices& a, const Matrices& b, int64_t count,
              double alpha, double beta) {
  int64_t rows = out.rows;
  // Against one matrix, a batch is only more rows.
  if (b.batch_stride == 0 && a.is_one_tall_matrix() && out.is_one_tall_matrix() &&
      rows * count <= INT32_MAX) {
    rows *= std::exchange(count, 1);
  }
  // cuBLAS is column-major, so to it a row-major result is the transpose: b^T a^T.
  const Matrices& left = out.is_row_major ? b : a;
  const Matrices& right = out.is_row_major ? a : b;
  const auto operation = [&](const Matrices& factor) {
    return factor.is_row_major == out.is_row_major ? CUBLAS_OP_N : CUBLAS_OP_T;
  };
  const int64_t columns = out.tensor.size(-1);
  const auto m = static_cast<int>(out.is_row_major ? columns : rows);
  const auto n = static_cast<int>(out.is_row_major ? rows : columns);
  const auto k = static_cast<int>(b.rows);

  const ScalarType dtype = out.tensor.scalar_type();
  const cudaDataType type = type_of(dtype);
  const cublasComputeType_t precision = dtype == kDouble ? CUBLAS_COMPUTE_64F
                                        : dtype == kFloat && allows_tf32()
                                            ? CUBLAS_COMPUTE_32F_FAST_TF32
                                            : CUBLAS_COMPUTE_32F;
  Call call(out.tensor);
  const std::scoped_lock lock(call.queue().handles_mutex);
  cublasHandle_t handle = handle_of(call.queue());
  const void* const of_left = call.elements(left.tensor).data;
  const void* const of_right = call.elements(right.tensor).data;
  void* const of_out = call.elements(out.tensor).data;
  const auto left_lead = static_cast<int>(left.lead);
  const auto right_lead = static_cast<int>(right.lead);
  const auto out_lead = static_cast<int>(out.lead);
  visit_float(dtype, [&]<typename T>() {
    const auto scale = static_cast<T>(alpha);
    const auto kept = static_cast<T>(beta);
    check(count == 1 ? cublasGemmEx(handle, operation(left), operation(right), m, n, k, &scale,
                                    of_left, type, left_lead, of_right, type, right_lead, &kept,
                                    of_out, type, out_lead, precision, CUBLAS_GEMM_DEFAULT)
                     : cublasGemmStridedBatchedEx(
                           handle, operation(left), operation(right), m, n, k, &scale, of_left,
                           type, left_lead, left.batch_stride, of_right, type, right_lead,
                           right.batch_stride, &kept, of_out, type, out_lead, out.batch_stride,
                           static_cast<int>(count), precision, CUBLAS_GEMM_DEFAULT),
          "a matrix product");
  });
}

bool is_same_view(const Tensor& a, const Tensor& b) {
  return a.is_alias_of(b) && a.storage_offset() == b.storage_offset() && a.sizes() == b.sizes() &&
         a.strides() == b.strides();
}

}  // namespace
}  // namespace at::gpu

namespace at {

void gpu::matrix_product(const Tensor& out, const Tensor& a, bool transpose_a, const Tensor& b,
                         bool transpose_b, const Scalar& alpha, const Tensor& addend,
                         const Scalar& beta) {
  if (out.numel() == 0) return;
  const bool adds = addend.defined() && !beta.equal(0);
  if (a.numel() == 0)
    return adds ? gpu::mul(out, addend, ops::wrap(beta)) : gpu::fill_elements(out, 0);

  const Tensor left = a.dim() == 1 ? with_unit_dim(a, 1) : swapped_if(transpose_a, a);
  const Tensor right = b.dim() == 1 ? with_unit_dim(b, 0) : swapped_if(transpose_b, b);
  Tensor result = b.dim() == 1 ? with_unit_dim(out, 0) : out;
  if (a.dim() == 1) result = with_unit_dim(result, 1);
  const IntArrayRef batch = result.sizes().slice(0, result.dim() - 2);
  const int64_t count = result.numel() / (result.size(-2) * result.size(-1));
  if (!out.is_floating_point() ||
      std::max({count, left.size(-2), left.size(-1), right.size(-1)}) > INT32_MAX) {
    return devices::fallback::matrix_product(out, a, transpose_a, b, transpose_b, alpha, addend,
                                             beta);
  }

  const std::optional<Matrices> written = Matrices::of(result, batch);
  // The matrices of a batch must not interleave.
  if (!written || (count > 1 && written->batch_stride <
                                    written->lead * result.size(written->is_row_major ? -2 : -1))) {
    const Tensor dense = ops::allocate(out.sizes(), out);
    gpu::matrix_product(dense, a, transpose_a, b, transpose_b, alpha, addend, beta);
    return gpu::copy_elements(out, dense);
  }
  if (adds && !is_same_view(addend, out)) gpu::copy_elements(out, addend);
  multiply(*written, Matrices::readable(left, batch), Matrices::readable(right, batch), count,
           alpha.toDouble(), adds ? beta.toDouble() : 0);
}

}  // namespace at
