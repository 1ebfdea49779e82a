#include <gradus/kernels/cuda/runtime/staging.h>

#include <algorithm>
#include <cstring>

namespace gradus::kernels::cuda {
namespace {

constexpr size_t kBufferBytes = size_t{1} << 20;
constexpr size_t kMaxBuffers = 256;  // with this many in flight, the host is far enough ahead to wait

bool has_happened(cudaEvent_t event) {
  const cudaError_t status = cudaEventQuery(event);
  if (status != cudaErrorNotReady) check(status, "cudaEventQuery");
  return status == cudaSuccess;
}

}  // namespace

void Staging::upload(const std::byte* from, std::byte* to, size_t bytes) {
  const std::lock_guard lock(mutex_);
  cudaStream_t stream = stream_.use();
  for (size_t done = 0; done < bytes; done += kBufferBytes) {
    const size_t part = std::min(kBufferBytes, bytes - done);
    const Buffer& buffer = next_buffer();
    std::memcpy(buffer.data, from + done, part);
    check(cudaMemcpyAsync(to + done, buffer.data, part, cudaMemcpyHostToDevice, stream), "cudaMemcpyAsync");
    check(cudaEventRecord(buffer.emptied, stream), "cudaEventRecord");
  }
}

const Staging::Buffer& Staging::next_buffer() {
  Buffer buffer;
  if (buffers_.size() == kMaxBuffers || (!buffers_.empty() && has_happened(buffers_.front().emptied))) {
    buffer = buffers_.front();
    check(cudaEventSynchronize(buffer.emptied), "cudaEventSynchronize");
    buffers_.pop_front();
  } else {
    check(cudaMallocHost(&buffer.data, kBufferBytes), "cudaMallocHost");
    check(cudaEventCreateWithFlags(&buffer.emptied, cudaEventDisableTiming), "cudaEventCreateWithFlags");
  }
  return buffers_.emplace_back(buffer);
}

}  // namespace gradus::kernels::cuda
