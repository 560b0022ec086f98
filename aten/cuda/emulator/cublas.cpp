// cuBLAS's products as its documentation defines them, with its checks of their arguments.

#include <cublas_v2.h>

#include <algorithm>
#include <bit>

#include "aten/cuda/emulator/grid.h"
#include "aten/cuda/grid/elements.h"

struct cublasContext {
  cudaStream_t stream = nullptr;
};

namespace at::gpu::emulator {
namespace {

// With 10 bits after the point.
double cut_to_tf32(double x) {
  return std::bit_cast<float>(std::bit_cast<uint32_t>(static_cast<float>(x)) >> 13 << 13);
}

// Column-major, after the operation.
struct Matrices {
  Matrices(const void* data, cudaDataType type, cublasOperation_t operation, int64_t lead,
           int64_t stride)
      : elements{const_cast<void*>(data), type == CUDA_R_16F    ? kHalf
                                          : type == CUDA_R_16BF ? kBFloat16
                                          : type == CUDA_R_32F  ? kFloat
                                                                : kDouble},
        is_transposed(operation != CUBLAS_OP_N),
        lead(lead),
        stride(stride) {}

  int64_t find(int64_t matrix, int64_t row, int64_t column) const {
    return matrix * stride + (is_transposed ? row * lead + column : column * lead + row);
  }
  double at(int64_t matrix, int64_t row, int64_t column) const {
    return elements.load<double>(find(matrix, row, column));
  }
  bool hold(int64_t count, int64_t rows, int64_t columns) const {
    return lead >= std::max<int64_t>(1, is_transposed ? columns : rows) &&
           is_on_gpu(elements.data,
                     (find(count - 1, rows - 1, columns - 1) + 1) * elementSize(elements.dtype));
  }

  Elements elements;
  bool is_transposed;
  int64_t lead;
  int64_t stride;
};

}  // namespace
}  // namespace at::gpu::emulator

using namespace at::gpu::emulator;

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId) {
  handle->stream = streamId;
  return CUBLAS_STATUS_SUCCESS;
}

// Sums are float64 in every mode.
cublasStatus_t cublasSetMathMode(cublasHandle_t /*handle*/, cublasMath_t /*mode*/) {
  return CUBLAS_STATUS_SUCCESS;
}

const char* cublasGetStatusString(cublasStatus_t /*status*/) {
  return "the emulator refuses the arguments";
}

cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k,
    const void* alpha, const void* A, cudaDataType Atype, int lda, long long strideA, const void* B,
    cudaDataType Btype, int ldb, long long strideB, const void* beta, void* C, cudaDataType Ctype,
    int ldc, long long strideC, int batchCount, cublasComputeType_t computeType,
    cublasGemmAlgo_t /*algo*/) {
  const bool is_double = computeType == CUBLAS_COMPUTE_64F;
  if (Atype != Ctype || Btype != Ctype || is_double != (Ctype == CUDA_R_64F))
    return CUBLAS_STATUS_NOT_SUPPORTED;
  const Matrices a(A, Atype, transa, lda, strideA);
  const Matrices b(B, Btype, transb, ldb, strideB);
  const Matrices c(C, Ctype, CUBLAS_OP_N, ldc, strideC);
  if (!a.hold(batchCount, m, k) || !b.hold(batchCount, k, n) || !c.hold(batchCount, m, n))
    return CUBLAS_STATUS_INVALID_VALUE;
  const auto number = [&](const void* scalar) {
    return is_double ? *static_cast<const double*>(scalar) : *static_cast<const float*>(scalar);
  };
  const auto factor = [computeType](double x) {
    return computeType == CUBLAS_COMPUTE_32F_FAST_TF32 ? cut_to_tf32(x) : x;
  };
  const cudaError_t status =
      enqueue(handle->stream, [=, scale = number(alpha), kept = number(beta)] {
        for (int64_t i = 0; i < int64_t{batchCount} * m * n; ++i) {
          const int64_t row = i % m;
          const int64_t column = i / m % n;
          const int64_t matrix = i / m / n;
          double sum = 0;
          for (int64_t term = 0; term < k && scale != 0; ++term)
            sum += factor(a.at(matrix, row, term)) * factor(b.at(matrix, term, column));
          c.elements.store(c.find(matrix, row, column),
                           scale * sum + (kept != 0 ? kept * c.at(matrix, row, column) : 0));
        }
      });
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa,
                            cublasOperation_t transb, int m, int n, int k, const void* alpha,
                            const void* A, cudaDataType Atype, int lda, const void* B,
                            cudaDataType Btype, int ldb, const void* beta, void* C,
                            cudaDataType Ctype, int ldc, cublasComputeType_t computeType,
                            cublasGemmAlgo_t algo) {
  return cublasGemmStridedBatchedEx(handle, transa, transb, m, n, k, alpha, A, Atype, lda, 0, B,
                                    Btype, ldb, 0, beta, C, Ctype, ldc, 0, 1, computeType, algo);
}
