// The real cuDNN plans every convolution of the tests and benchmarks as they run. These look at its choices.
#include <cudnn.h>

#include "cuda/emulated/scoped_settings.h"
#include "support/testing.h"

namespace gradus::testing {
namespace {

struct Layer {
  int64_t batch, inputs, outputs, side, kernel;
  int64_t stride = 1;
  int64_t groups = 1;
};

void run_three_passes(const Layer& layer, DType dtype) {
  const TensorOptions options{.dtype = dtype, .device = device(), .requires_grad = true};
  const Tensor x = empty({layer.batch, layer.inputs, layer.side, layer.side}, options);
  const Tensor weight =
      empty({layer.outputs, layer.inputs / layer.groups, layer.kernel, layer.kernel}, options);
  INFO("the input is ", x.shape(), " and the weight ", weight.shape());
  const int64_t plans = emulator::counts().plans;
  CHECK_NOTHROW(
      sum(conv2d(x, weight, {.stride = layer.stride, .padding = layer.kernel / 2, .groups = layer.groups}))
          .backward());
  CHECK(emulator::counts().plans >= plans + 3);
}

int64_t tensor_core_convolutions(DType dtype, bool tf32) {
  const ScopedSettings scope({.dry_run = true}, tf32);
  const int64_t before = emulator::counts().tensor_core_convolutions;
  for (const Layer& layer :
       {Layer{32, 64, 64, 32, 3}, Layer{32, 64, 128, 32, 1, 2}, Layer{32, 64, 64, 48, 3, 2, 64}})
    run_three_passes(layer, dtype);
  return emulator::counts().tensor_core_convolutions - before;
}

}  // namespace

TEST_CASE("cuDNN plans for an H100, with tensor cores only where allowed") {
  CHECK(tensor_core_convolutions(DType::Float32, false) == 0);
  CHECK(tensor_core_convolutions(DType::Float32, true) > 0);
  CHECK(tensor_core_convolutions(DType::BFloat16, false) > 0);
}

TEST_CASE("an engine that does not start gives way to the next, and a failed GPU is reported") {
  int64_t side = 17;  // each shape is planned only once
  const auto convolve = [&](cudnnStatus_t failure) {
    const ScopedSettings scope({.engine_failure = failure});
    const Tensor x = ones({1, 2, ++side, 7}, {.device = device()});
    return mean(conv2d(x, ones({3, 2, 3, 3}, {.device = device()}))).item<float>();
  };
  CHECK(convolve(CUDNN_STATUS_NOT_SUPPORTED_SHAPE) == 18);
  CHECK(convolve(CUDNN_STATUS_INTERNAL_ERROR_COMPILATION_FAILED) == 18);
  CHECK_ERROR(convolve(CUDNN_STATUS_EXECUTION_FAILED), "cudnnBackendExecute failed");
}

// The memory is never touched, but AddressSanitizer would write its shadow.
TEST_CASE("cuDNN plans a batch of more than 2^31 elements" * doctest::skip(!detail::kReuseMemory)) {
  const ScopedSettings scope({.dry_run = true});
  run_three_passes({.batch = 2050, .inputs = 4, .outputs = 64, .side = 128, .kernel = 3}, DType::Float16);
}

}  // namespace gradus::testing
