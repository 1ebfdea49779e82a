// Brings what any decoder gives to the channels, the orientation and the range that are asked for.
#include <gradus/io/internal/file.h>
#include <gradus/io/internal/image/formats.h>
#include <gradus/io/internal/signature.h>
#include <gradus/io/io.h>
#include <gradus/ops/ops.h>

namespace gradus::io {
namespace {

using detail::Picture;

Picture decode(const std::string& path) {
  constexpr uint64_t kByteLimit = uint64_t{1} << 30;
  const uint64_t size = detail::regular_file_size(path);
  GRADUS_CHECK(size > 0, "it is empty");
  GRADUS_CHECK(size <= kByteLimit, "its {} bytes are more than the limit of {}", size, kByteLimit);
  const std::string file = detail::read_whole_file(path);
  const detail::ImageFormat* const format = detail::image_format_of(file);
  if (format == nullptr) detail::signature_of(path);  // explains a web page or a pointer
  GRADUS_CHECK(format, "it is no {} image", detail::kDecodedFormats);
  GRADUS_CHECK(format->decode, "its format is {}; convert it to {}", format->name, detail::kDecodedFormats);
  return format->decode(file);
}

// ITU-R 601's weights in 16 binary places, so that whole numbers round as in Pillow.
Tensor luminance(const Tensor& rgb) {
  const DType dtype = rgb.dtype();
  const auto part = [&](int64_t channel, double weight) {
    return rgb.narrow(2, channel, 1).to(dtype == DType::UInt8 ? DType::Float32 : DType::Float64) *
           (weight / 65536);
  };
  const Tensor sum = part(0, 19595) + part(1, 38470) + part(2, 7471);
  return (is_floating_point(dtype) ? sum : floor(sum + 0.5)).to(dtype);
}

Tensor samples_in(ImageMode mode, const Picture& picture) {
  const Tensor& samples = picture.samples;
  const int64_t stored = samples.size(2);
  const int64_t wanted = static_cast<int64_t>(mode) + 1;
  if (stored == wanted) return samples;

  Tensor colour = samples.narrow(2, 0, stored < 3 ? 1 : 3);
  if (stored >= 3 && wanted < 3) colour = luminance(colour);
  if (stored < 3 && wanted >= 3) colour = colour.expand({-1, -1, 3});
  if (wanted % 2 == 1) return colour.contiguous();
  const Tensor last = samples.narrow(2, stored - 1, 1);
  return cat({colour, stored % 2 == 0 ? last : full_like(last, picture.white)}, 2);
}

// EXIF's orientations 1 to 4 mirror nothing, the columns, both and the rows. 5 to 8 transpose before that.
Tensor upright(const Tensor& samples, int orientation) {
  if (orientation <= 1 || orientation > 8) return samples;
  Tensor turned = orientation > 4 ? samples.transpose(0, 1) : samples;
  const int mirroring = (orientation - 1) % 4;
  if (mirroring == 1 || mirroring == 2) turned = flip(turned, 1);
  if (mirroring == 2 || mirroring == 3) turned = flip(turned, 0);
  return turned.contiguous();
}

Tensor read_image(const std::string& path, const LoadImageOptions& options) {
  const Picture picture = decode(path);
  Tensor image = upright(samples_in(options.mode, picture), picture.orientation).permute({2, 0, 1});
  return options.scale ? image.to(DType::Float32) /= picture.white : image;
}

}  // namespace

Tensor load_image(const std::string& path, const LoadImageOptions& options) {
  return detail::naming_file("load_image", path, [&] { return read_image(path, options); });
}

}  // namespace gradus::io
