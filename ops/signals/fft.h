// Discrete Fourier transforms of any length. Integers and 16-bit floats are widened. On a GPU, the values go
// through the host.
#pragma once

#include <gradus/ops/by_name.h>
#include <gradus/ops/creation.h>
#include <gradus/ops/signals/complex.h>

namespace gradus::fft {

/// Which direction divides by the length.
enum class Norm : uint8_t {
  Backward,  ///< the inverse
  Forward,   ///< the other
  Ortho,     ///< both, by its root
};

/// Options of the transforms along one dimension.
struct Options {
  std::optional<Integer> n{};  ///< the signal's length, to which the input is cut or padded with zeros
  Integer dim = -1;
  Norm norm = Norm::Backward;
};

/// Options of those along several.
struct OptionsNd {
  detail::ByName by_name{};
  Shape s{};   ///< the signal's length along each of `dim`, where -1 leaves one at its default
  Dims dim{};  ///< by default the last two for the 2-D forms, and else as many as `s` has, or all
  Norm norm = Norm::Backward;
};

/// An argument that is a Tensor or a Complex.
struct Signal {
  Signal(Tensor values) : real(std::move(values)) {}
  Signal(const Complex& values) : real(values.real), imag(values.imag) {}

  Tensor real;
  Tensor imag;  ///< undefined for zeros
};

/// The transform.
Complex fft(const Signal& x, const Options& options = {});
/// Its inverse.
Complex ifft(const Signal& x, const Options& options = {});
/// The n / 2 + 1 frequencies of a real signal that are not negative.
Complex rfft(const Tensor& x, const Options& options = {});
/// The real signal of those. Without `n`, its length is taken to be even.
Tensor irfft(const Signal& x, const Options& options = {});

/// @name In two dimensions, and in any number
/// The real forms halve the last of them. @{
Complex fft2(const Signal& x, const OptionsNd& options = {});
Complex ifft2(const Signal& x, const OptionsNd& options = {});
Complex rfft2(const Tensor& x, const OptionsNd& options = {});
Tensor irfft2(const Signal& x, const OptionsNd& options = {});
Complex fftn(const Signal& x, const OptionsNd& options = {});
Complex ifftn(const Signal& x, const OptionsNd& options = {});
Complex rfftn(const Tensor& x, const OptionsNd& options = {});
Tensor irfftn(const Signal& x, const OptionsNd& options = {});
/// @}

/// Moves the frequency 0 to the middle of each of `dims`, or else of all.
Tensor fftshift(const Tensor& x, const Dims& dims = {});
Complex fftshift(const Complex& x, const Dims& dims = {});  ///< the same for each part
/// Moves it back.
Tensor ifftshift(const Tensor& x, const Dims& dims = {});
Complex ifftshift(const Complex& x, const Dims& dims = {});  ///< the same for each part

/// The frequency of each result of `fft`, for `n` samples that are `d` apart.
Tensor fftfreq(Integer n, double d = 1, const TensorOptions& options = {});
/// The same for `rfft`.
Tensor rfftfreq(Integer n, double d = 1, const TensorOptions& options = {});

}  // namespace gradus::fft
