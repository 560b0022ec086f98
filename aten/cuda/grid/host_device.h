// The marks on code that both nvcc and the host's compiler build: the one for a GPU, and the other
// for aten/cuda/emulator.
#pragma once

#ifdef __CUDACC__
#define TAPER_HD __host__ __device__ __forceinline__
// For long code that is seldom run.
#define TAPER_HD_OUTLINED __host__ __device__ __noinline__
// For a generic lambda that goes into a launch. nvcc does not let those be __host__ too.
#define TAPER_FORMULA __device__
#else
#define TAPER_HD inline
#define TAPER_HD_OUTLINED __attribute__((noinline))
#define TAPER_FORMULA
#endif

// An array stays in registers only if all its subscripts are constants.
#ifdef __CUDA_ARCH__
#define TAPER_UNROLL _Pragma("unroll")
// For a loop of few turns, which unrolling only makes longer.
#define TAPER_KEEP_LOOP _Pragma("unroll 1")
#else
#define TAPER_UNROLL
#define TAPER_KEEP_LOOP
#endif
