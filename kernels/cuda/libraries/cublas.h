#pragma once

#include <gradus/kernels/cuda/libraries/loading.h>

#include <cublas_v2.h>

namespace gradus::kernels::cuda {

/// The functions of cuBLAS that Gradus calls.
struct Cublas {
  decltype(function_source) find = function_source;
  std::string soname = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  GRADUS_LIBRARY_FUNCTION(cublasCreate_v2);
  GRADUS_LIBRARY_FUNCTION(cublasGemmEx_64);
  GRADUS_LIBRARY_FUNCTION(cublasGemmStridedBatchedEx_64);
  GRADUS_LIBRARY_FUNCTION(cublasGetStatusString);
  GRADUS_LIBRARY_FUNCTION(cublasSetMathMode);
  GRADUS_LIBRARY_FUNCTION(cublasSetStream_v2);
};

}  // namespace gradus::kernels::cuda
