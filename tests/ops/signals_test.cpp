#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

TEST_CASE("a length of -1 is the default, also for the real side") {
  const Tensor x = randn({3, 8}, here());
  CHECK(is_close(fft::irfftn(fft::rfftn(x, {.s = {-1, -1}}), {.s = {-1, -1}}), x));
}

TEST_CASE("a tiny signal keeps its digits") {
  const Tensor x = randn(4096, here());
  CHECK(is_close(fft::irfft(fft::rfft(x * 0x1p-123)) * 0x1p123, x, 4e-6));
}

TEST_CASE("a transform and its inverse give the signal back, at any length") {
  manual_seed(1);
  for (const int64_t length : {1, 2, 61, 134, 1000, 4097, 20'000, 30'011}) {
    CAPTURE(length);
    const Tensor x = randn({2, length}, here(DType::Float64));
    const Complex spectrum = fft::fft(x, {.norm = fft::Norm::Ortho});
    CHECK(is_close(sum(square(abs(spectrum)), 1), sum(square(x), 1), 1e-13));
    CHECK(is_close(fft::ifft(spectrum, {.norm = fft::Norm::Ortho}).real, x, 1e-13));
    CHECK(is_close(fft::irfft(fft::rfft(x), {.n = length}), x, 1e-13));
    CHECK(is_close(fft::irfft(fft::rfft(x.to(DType::Float32)), {.n = length}), x, 1e-5));
  }
}

TEST_CASE("a product of spectra is a circular convolution") {
  const Tensor x = counting({3, 5, 6});
  const Tensor delay = zeros({5, 6}, here());
  delay[{2, 1}] = 1;
  CHECK(is_close(fft::irfft2(fft::rfft2(x) * fft::rfft2(delay)), roll(x, {2, 1}, {1, 2})));
}

TEST_CASE("the frequencies are those of the results") {
  CHECK(is_close(fft::fftfreq(5, 0.1, here()), numbers({0, 2, 4, -4, -2})));
  CHECK(is_close(fft::fftfreq(4, 1, here()), numbers({0.0, 0.25, -0.5, -0.25})));
  CHECK(is_close(fft::rfftfreq(4, 1, here()), numbers({0.0, 0.25, 0.5})));
}

TEST_CASE("a NaN stays in its own line") {
  const Tensor x = ones({3, 8}, here());
  x[{1, 2}] = kNan;
  CHECK(holds(any(isnan(fft::rfft(x).real), 1), {0, 1, 0}));
}

TEST_CASE("transforms widen narrow dtypes, and take an empty batch") {
  CHECK(is_identical(fft::fft(integers({1, 1})).real, numbers({2, 0})));
  CHECK(fft::rfft(ones(4, here(DType::BFloat16))).imag.dtype() == DType::Float32);
  CHECK(fft::rfft(ones({0, 6}, here())).shape() == Shape(0, 4));
}

TEST_CASE("a complex quotient does not overflow on the way") {
  const Complex z(numbers({3e30, 3e-30}), numbers({4e30, 4e-30}));
  CHECK(is_close((z / z).real, numbers({1, 1})));
  CHECK(is_close(abs(z) / numbers({1e30, 1e-30}), numbers({5, 5})));
  static_assert(!std::is_assignable_v<Complex, Complex>, "z[0] = w would write nowhere");
}

TEST_CASE("a write to a part of a Complex reaches that part alone") {
  const Complex z = Complex(ones(1, here()), 1) + zeros(3, here());
  z.imag[0] = 5;
  z[integers({1})].real += 2;
  z[z.imag > 2].imag *= 2;
  conj(z).real.zero_();
  CHECK((holds(z.real, {1, 3, 1}) && holds(z.imag, {10, 1, 1})));
}

TEST_CASE("a complex product stays in float32 under an Autocast") {
  const Autocast mixed(DType::BFloat16);
  const Complex z(eye(2, here()), 0);
  CHECK(matmul(z, z).real.dtype() == DType::Float32);
}

TEST_CASE("the Hann window overlaps to a constant") {
  const Tensor window = hann_window(8, here());
  CHECK(is_close(window + roll(window, 4), ones(8)));
  CHECK(window[0].item<float>() == 0);
}

TEST_CASE("transforms refuse what they cannot do") {
  const Tensor x = ones({2, 4}, here());
  CHECK_ERROR(fft::fft(x, {.n = 0}), "fft::fft: dimension 1 of [2, 4] cannot be transformed at the length 0");
  CHECK_ERROR(fft::irfft(ones(1, here())), "at the length 0");
  CHECK_ERROR(fft::fft2(x[0]), "too few dimensions");
  CHECK_ERROR(fft::fftn(x, {.dim = {1, -1}}), "names a dimension twice");
  CHECK_ERROR(fft::fft2(x, {.s = 4}), "not one for each of 2");
  CHECK_ERROR(Complex(x, ones(3, here())), "Complex");
  CHECK_ERROR(stft(x, 8, {.center = false}), "shorter than a frame of 8");
  CHECK_ERROR(stft(x, 4, {.window = ones(3, here())}), "the window is [3], but the win_length is 4");
}
