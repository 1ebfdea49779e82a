// The formats of images, and what their decoders share.
#pragma once

#include <gradus/io/internal/elements.h>

#include <string_view>

namespace gradus::detail {

/// An image as its file holds it.
struct Picture {
  Tensor samples;       ///< [H, W, C], where the 1 to 4 channels are those of an `io::ImageMode`
  double white = 255;   ///< the value of a full sample
  int orientation = 1;  ///< as EXIF numbers it
};

/// Each takes a whole file that has its format's signature.
Picture decode_bmp(std::string_view file);
Picture decode_gif(std::string_view file);
Picture decode_jpeg(std::string_view file);
Picture decode_png(std::string_view file);
Picture decode_pnm(std::string_view file);
Picture decode_tiff(std::string_view file);
Picture decode_webp(std::string_view file);

struct ImageFormat {
  std::string_view name;
  bool (*has_signature)(std::string_view start);
  Picture (*decode)(std::string_view file) = nullptr;  ///< null for a format that is only recognised
};

inline constexpr std::string_view kDecodedFormats = "JPEG, PNG, WebP, TIFF, BMP, GIF or PNM";

/// The format that a file's first bytes show, or null if it is no image.
const ImageFormat* image_format_of(std::string_view start);

inline constexpr int64_t kPixelLimit = int64_t{1} << 27;

/// Throws unless there are from 1 to `kPixelLimit` pixels.
void check_image_size(int64_t height, int64_t width);

/// The same, and throws if the file is too short for them, even at its format's best compression.
void check_image_size(int64_t height, int64_t width, std::string_view file, int64_t most_pixels_per_byte);

/// Throws if a decoder has asked for more than the file has.
void refuse_truncated(bool has_run_out, std::string_view file);

/// Uninitialised [H, W, C].
Array empty_samples(int64_t height, int64_t width, int64_t channels, DType dtype = DType::UInt8);

/// The orientation in a block of EXIF data, or 1 if it has none.
int exif_orientation(std::string_view exif);

}  // namespace gradus::detail
