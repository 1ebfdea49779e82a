// Each dimension is resampled by itself: a new position is a weighted sum of a few old neighbours.
#include <gradus/core/internal/check.h>
#include <gradus/data/images/internal/resample.h>
#include <gradus/ops/ops.h>
#include <gradus/ops/windows/internal/blend.h>

#include <algorithm>
#include <cmath>

namespace gradus::detail {
namespace {

double triangle(double distance) { return std::max(1 - distance, 0.0); }

// Keys's cubic with a = -0.5, as in Pillow.
double cubic(double distance) {
  if (distance < 1) return (1.5 * distance - 2.5) * distance * distance + 1;
  return distance < 2 ? ((2.5 - 0.5 * distance) * distance - 4) * distance + 2 : 0;
}

Taps taps_of(int64_t from, int64_t to, Interpolation interpolation) {
  const bool is_cubic = interpolation == Interpolation::Bicubic;
  const double step = static_cast<double>(from) / static_cast<double>(to);
  const double stretch = std::max(step, 1.0);  // a filter as wide as the step lets no pixel fall between
  const double radius = (is_cubic ? 2 : 1) * stretch;
  const int64_t neighbours = std::min(from, static_cast<int64_t>(std::ceil(2 * radius)));

  Taps taps(to, neighbours);
  auto* const position = taps.positions.data_ptr<int64_t>();
  auto* const weight = taps.weights.data_ptr<double>();
  for (int64_t i = 0; i < to; ++i) {
    const double centre = (static_cast<double>(i) + 0.5) * step - 0.5;
    const auto first =
        std::clamp<int64_t>(static_cast<int64_t>(std::floor(centre - radius)) + 1, 0, from - neighbours);
    for (int64_t tap = 0; tap < neighbours; ++tap) {
      const double distance = std::abs(static_cast<double>(first + tap) - centre) / stretch;
      position[i * neighbours + tap] = first + tap;
      weight[i * neighbours + tap] = is_cubic ? cubic(distance) : triangle(distance);
    }
  }
  taps.weights /= taps.weights.sum(1, {.keepdim = true});
  return taps;
}

Tensor resized(const Tensor& x, int64_t dim, int64_t size, Interpolation interpolation) {
  return x.size(dim) == size ? x : blend("Resize", x, dim, taps_of(x.size(dim), size, interpolation));
}

}  // namespace

Tensor resample(const Tensor& image, Size2 size, Interpolation interpolation) {
  if (interpolation == Interpolation::Nearest || interpolation == Interpolation::NearestExact) {
    Shape shape = image.shape();
    shape[shape.size() - 2] = size.height;
    shape[shape.size() - 1] = size.width;
    return interpolate(image.flatten(0, -3).unsqueeze(0),
                       {.size = {size.height, size.width}, .mode = interpolation})
        .reshape(shape);
  }
  GRADUS_CHECK(interpolation == Interpolation::Bilinear || interpolation == Interpolation::Bicubic,
               "Resize: the linear and trilinear modes are not for images");
  const DType dtype = image.dtype();
  const bool is_deep = dtype == DType::Float64 || dtype == DType::Int32 || dtype == DType::Int64;
  Tensor result = image.to(is_deep ? DType::Float64 : DType::Float32);
  result = resized(resized(result, -2, size.height, interpolation), -1, size.width, interpolation);
  if (dtype == DType::UInt8) result = result.clamp(0, 255);
  return (is_floating_point(dtype) ? result : round(result)).to(dtype);
}

}  // namespace gradus::detail
