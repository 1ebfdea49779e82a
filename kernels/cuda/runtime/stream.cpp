#include <gradus/core/internal/check.h>
#include <gradus/kernels/cuda/runtime/stream.h>

namespace gradus::kernels::cuda {

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears it, so that the user's own CUDA code does not meet it again
  const bool wrong_build = status == cudaErrorNoKernelImageForDevice;
  detail::fail("cuda: {} failed: {}{}", call, cudaGetErrorString(status),
               wrong_build ? ". Add this GPU to CMAKE_CUDA_ARCHITECTURES and build Gradus again" : "");
}

Stream::Stream(Device device) : device_(device) {
  use();
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
}

cudaStream_t Stream::use() const {
  check(cudaSetDevice(device_.index()), "cudaSetDevice");
  return stream_;
}

void Stream::wait() const { check(cudaStreamSynchronize(use()), "cudaStreamSynchronize"); }

}  // namespace gradus::kernels::cuda
