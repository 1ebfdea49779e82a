// What holds on every machine: with a GPU, with the emulator, with no driver, and in a build without CUDA.
#include <gradus/autograd/fuse.h>
#include <gradus/core/cuda.h>

#include "support/testing.h"

namespace gradus {

TEST_CASE("the best device is a GPU exactly when there is one") {
  CHECK(cuda::is_available() == (cuda::device_count() > 0));
  CHECK(Device::best() == (cuda::is_available() ? Device::cuda() : Device::cpu()));
  CHECK(sum(ones({3}, {.device = Device::best()})).item<float>() == 3);
}

TEST_CASE("in a Fuse scope, tensors cross to a device and back in order") {
  const Tensor host = ones({150, 202});
  const Fuse fuse;
  const Tensor there = (host * 2).to(Device::best()) + 1;
  const Tensor old = host + 0;
  host.copy_(there);
  CHECK(mean(old).item<float>() == 1);
  CHECK(mean(host).item<float>() == 3);
}

TEST_CASE("a GPU that is not there is refused, and the CPU carries on") {
  const Device absent = Device::cuda(cuda::device_count());
  const std::string message = to_string(absent) + " is not available: ";
  const Tensor x = ones({2});
  CHECK_ERROR(x.to(absent), message.c_str());
  CHECK_ERROR(zeros({2}, {.device = absent}), message.c_str());
  CHECK_ERROR(cuda::synchronize(absent), message.c_str());
  CHECK_ERROR(cuda::memory_stats(absent), message.c_str());
  cuda::empty_cache();
  CHECK(sum(x).item<float>() == 2);
}

TEST_CASE("the TF32 switch keeps what it is set to") {
  const bool before = cuda::allows_tf32();
  for (const bool allow : {true, false, before}) {
    cuda::set_allow_tf32(allow);
    CHECK(cuda::allows_tf32() == allow);
  }
}

}  // namespace gradus
