// Every transform multiplies by a corner of the Fourier matrix, which is symmetric. So its gradient is the
// one with the other sign and the two sides swapped.
#include <gradus/kernels/cpu/simd/targets.h>
#include <gradus/kernels/fourier.h>
#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/internal/made.h>
#include <gradus/ops/internal/precision.h>
#include <gradus/ops/shape/rearrange.h>
#include <gradus/ops/shape/views.h>
#include <gradus/ops/signals/fft.h>

#include <algorithm>
#include <cmath>

namespace gradus::fft {
namespace {

struct Transform {
  const char* op;
  int64_t dim;
  int64_t length;
  int sign;
  double scale;
  bool doubles_input = false;  // see ComplexArray::is_doubled
  bool doubles_output = false;

  Transform adjoint() const { return {op, dim, length, -sign, scale, doubles_output, doubles_input}; }
};

Signal signal_of(const std::vector<Tensor>& parts) {
  return parts.size() == 1 ? Signal(parts[0]) : Complex(parts[0], parts[1]);
}

// The first `count` results, with or without their imaginary parts.
Signal transformed(const Transform& t, const Signal& x, int64_t count, bool is_complex) {
  const auto on_host = [](const Tensor& part) {
    return part.defined() ? array_of(values_of(part).to(Device::cpu())) : Array{};
  };
  const kernels::ComplexArray in{on_host(x.real), on_host(x.imag), t.doubles_input};
  Shape shape = in.real.shape();
  const int64_t given = std::exchange(shape[t.dim], count);
  const auto part = [&] { return kernels::empty(shape, in.real.dtype(), Device::cpu()); };
  const kernels::ComplexArray out{part(), is_complex ? part() : Array{}, t.doubles_output};
  if (shape.numel() > 0) kernels::cpu::current_backend().fourier({t.dim, t.length, t.sign, t.scale, in, out});

  std::vector parts{wrap(out.real).to(x.real.device())};
  if (is_complex) parts.push_back(wrap(out.imag).to(x.real.device()));
  return signal_of(record(t.op, std::move(parts), {x.real, x.imag}, [=](Backward& b) {
    const Signal grad = is_complex && b.has_grad(1) ? Signal(Complex(b.grad(0), b.grad(1))) : b.grad(0);
    const Signal back = transformed(t.adjoint(), grad, given, b.wants(1));
    if (b.wants(0)) b.give(0, back.real);
    if (b.wants(1)) b.give(1, back.imag);
  }));
}

Signal each(const Signal& x, const auto& change) {
  return x.imag.defined() ? Signal(Complex(change(x.real), change(x.imag))) : change(x.real);
}

enum class Kind : uint8_t { Forward, Inverse, FromReal, ToReal };

Signal along(const char* op, Kind kind, Signal x, int64_t dim, std::optional<int64_t> n, Norm norm) {
  const int64_t size = x.real.size(dim);
  const int64_t length = n.value_or(kind == Kind::ToReal ? 2 * (size - 1) : size);
  GRADUS_CHECK(size > 0 && length > 0 && length <= 1 << 30,
               "{}: dimension {} of {} cannot be transformed at the length {}; lengths run from 1 to 2^30",
               op, dim, x.real.shape(), length);
  const int64_t half = length / 2 + 1;
  const int64_t used = std::min(size, kind == Kind::ToReal ? half : length);
  if (used < size) x = each(x, [&](const Tensor& part) { return narrow(part, dim, 0, used); });
  const bool is_inverse = kind == Kind::Inverse || kind == Kind::ToReal;
  const double share = 1 / static_cast<double>(length);
  const double scale = norm == Norm::Ortho                      ? std::sqrt(share)
                       : is_inverse == (norm == Norm::Backward) ? share
                                                                : 1;
  return transformed({op, dim, length, is_inverse ? 1 : -1, scale, kind == Kind::ToReal}, x,
                     kind == Kind::FromReal ? half : length, kind != Kind::ToReal);
}

Signal transform(const char* op, Kind kind, const Signal& given, const OptionsNd& options,
                 int64_t usual_rank) {
  const OpScope scope(op);
  const Shape shape = array_of(given.real, op).shape();
  const Shape& lengths = options.s;
  Dims dims = options.dim;
  const int64_t rank = !dims.empty()      ? dims.size()
                       : usual_rank > 0   ? usual_rank
                       : !lengths.empty() ? lengths.size()
                                          : shape.size();
  GRADUS_CHECK(rank > 0 && rank <= shape.size(), "{}: the tensor {} has too few dimensions", op, shape);
  GRADUS_CHECK(lengths.empty() || lengths.size() == rank,
               "{}: the lengths {} are not one for each of {} dimensions", op, lengths, rank);
  while (dims.size() < rank) dims.insert(0, -1 - dims.size());
  for (int64_t& dim : dims) dim = wrap_dim(op, dim, shape);
  for (const int64_t dim : dims)
    GRADUS_CHECK(std::ranges::count(dims, dim) == 1, "{}: {} names a dimension twice", op, options.dim);

  Signal x = each(given, [](const Tensor& part) {
    return is_floating_point(part.dtype()) ? detail::widened(part)
                                           : part.to(detail::compute_type(default_dtype()));
  });
  const auto apply = [&](Kind step, int64_t i) {
    const bool is_usual = lengths.empty() || (lengths[i] == -1 && usual_rank != 1);
    const std::optional<int64_t> n = is_usual ? std::nullopt : std::optional(lengths[i]);
    x = along(op, step, x, dims[i], n, options.norm);
  };
  const Kind others = kind == Kind::Inverse || kind == Kind::ToReal ? Kind::Inverse : Kind::Forward;
  if (kind != Kind::ToReal) apply(kind, rank - 1);
  for (int64_t i = rank - 1; i-- > 0;) apply(others, i);
  if (kind == Kind::ToReal) apply(kind, rank - 1);
  return x;
}

Complex to_complex(const char* op, Kind kind, const Signal& x, const OptionsNd& options, int64_t usual_rank) {
  const Signal y = transform(op, kind, x, options, usual_rank);
  return {y.real, y.imag};
}

OptionsNd as_nd(const Options& options) {
  return {.s = options.n ? Shape(*options.n) : Shape{}, .dim = {options.dim}, .norm = options.norm};
}

Tensor shifted(const char* op, const Tensor& x, Dims dims, int64_t direction) {
  const OpScope scope(op);
  if (dims.empty()) dims = detail::all_dims(array_of(x, op).dim());
  Shape shifts;
  for (const int64_t dim : dims) shifts.push_back(x.size(dim) / 2 * direction);
  return dims.empty() ? x.clone() : roll(x, shifts, dims);
}

// The first `count` of 0, 1, ... cycles, of which those from `negative` on stand for so many less than `n`.
Tensor frequencies(const char* op, int64_t n, double d, int64_t count, int64_t negative,
                   const TensorOptions& options) {
  const OpScope scope(op);
  const DType dtype = options.dtype.value_or(default_dtype());
  GRADUS_CHECK(n > 0 && is_floating_point(dtype), "{}: a signal of length {} has no frequencies of {}", op, n,
               dtype);
  const Tensor cycles = arange(count, {n <= 1 << 24 ? detail::compute_type(dtype) : DType::Float64});
  slice(cycles, 0, negative) -= n;
  return detail::finish(array_of(cycles.div_(static_cast<double>(n) * d)), dtype, options);
}

}  // namespace

Complex fft(const Signal& x, const Options& options) {
  return to_complex("fft::fft", Kind::Forward, x, as_nd(options), 1);
}
Complex ifft(const Signal& x, const Options& options) {
  return to_complex("fft::ifft", Kind::Inverse, x, as_nd(options), 1);
}
Complex rfft(const Tensor& x, const Options& options) {
  return to_complex("fft::rfft", Kind::FromReal, x, as_nd(options), 1);
}
Tensor irfft(const Signal& x, const Options& options) {
  return transform("fft::irfft", Kind::ToReal, x, as_nd(options), 1).real;
}

Complex fft2(const Signal& x, const OptionsNd& options) {
  return to_complex("fft::fft2", Kind::Forward, x, options, 2);
}
Complex ifft2(const Signal& x, const OptionsNd& options) {
  return to_complex("fft::ifft2", Kind::Inverse, x, options, 2);
}
Complex rfft2(const Tensor& x, const OptionsNd& options) {
  return to_complex("fft::rfft2", Kind::FromReal, x, options, 2);
}
Tensor irfft2(const Signal& x, const OptionsNd& options) {
  return transform("fft::irfft2", Kind::ToReal, x, options, 2).real;
}

Complex fftn(const Signal& x, const OptionsNd& options) {
  return to_complex("fft::fftn", Kind::Forward, x, options, 0);
}
Complex ifftn(const Signal& x, const OptionsNd& options) {
  return to_complex("fft::ifftn", Kind::Inverse, x, options, 0);
}
Complex rfftn(const Tensor& x, const OptionsNd& options) {
  return to_complex("fft::rfftn", Kind::FromReal, x, options, 0);
}
Tensor irfftn(const Signal& x, const OptionsNd& options) {
  return transform("fft::irfftn", Kind::ToReal, x, options, 0).real;
}

Tensor fftshift(const Tensor& x, const Dims& dims) { return shifted("fft::fftshift", x, dims, 1); }
Tensor ifftshift(const Tensor& x, const Dims& dims) { return shifted("fft::ifftshift", x, dims, -1); }
Complex fftshift(const Complex& x, const Dims& dims) {
  return {fftshift(x.real, dims), fftshift(x.imag, dims)};
}
Complex ifftshift(const Complex& x, const Dims& dims) {
  return {ifftshift(x.real, dims), ifftshift(x.imag, dims)};
}

Tensor fftfreq(Integer n, double d, const TensorOptions& options) {
  return frequencies("fft::fftfreq", n, d, n, (n + 1) / 2, options);
}

Tensor rfftfreq(Integer n, double d, const TensorOptions& options) {
  return frequencies("fft::rfftfreq", n, d, n / 2 + 1, n / 2 + 1, options);
}

}  // namespace gradus::fft
