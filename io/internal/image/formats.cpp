#include <gradus/core/internal/check.h>
#include <gradus/io/internal/image/formats.h>
#include <gradus/io/internal/text.h>
#include <gradus/kernels/arrays.h>

#include <libexif/exif-data.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>

namespace gradus::detail {
namespace {

using namespace std::string_view_literals;
using Start = std::string_view;

bool has_at(Start start, size_t place, std::string_view bytes) {
  return start.size() >= place && start.substr(place).starts_with(bytes);
}

// Text may start with "BM" too, so the zeros of the header's length count.
bool is_bmp(Start start) { return start.starts_with("BM") && has_at(start, 15, "\0\0\0"sv); }

// And text may start with "P1 ", so a comment or two numbers must follow.
bool is_pnm(Start start) {
  constexpr std::string_view kSpaces = " \t\r\n";
  const auto skip = [&](std::string_view characters) {
    const size_t count = std::min(start.find_first_not_of(characters), start.size());
    start.remove_prefix(count);
    return count > 0;
  };
  if (!is_among(start.substr(0, 2), "P1|P2|P3|P4|P5|P6")) return false;
  start.remove_prefix(2);
  for (int number = 0; number < 2; ++number)
    if (!skip(kSpaces) || !skip("0123456789")) return start.starts_with('#');
  return skip(kSpaces) || start.starts_with('#');
}

bool is_tiff(Start start) { return is_among(start.substr(0, 4), "II*\0|MM\0*|II+\0|MM\0+"sv); }

bool has_brand(Start start, std::string_view brands) {
  return has_at(start, 4, "ftyp") && is_among(start.substr(8, 4), brands);
}

constexpr std::array kFormats{
    ImageFormat{"JPEG", [](Start start) { return start.starts_with("\xff\xd8\xff"); }, decode_jpeg},
    ImageFormat{"PNG", [](Start start) { return start.starts_with("\x89PNG\r\n\x1a\n"); }, decode_png},
    ImageFormat{"WebP", [](Start start) { return start.starts_with("RIFF") && has_at(start, 8, "WEBP"); },
                decode_webp},
    ImageFormat{"TIFF", is_tiff, decode_tiff},
    ImageFormat{"BMP", is_bmp, decode_bmp},
    ImageFormat{"GIF", [](Start start) { return is_among(start.substr(0, 6), "GIF87a|GIF89a"); }, decode_gif},
    ImageFormat{"PNM", is_pnm, decode_pnm},
    ImageFormat{"AVIF", [](Start start) { return has_brand(start, "avif|avis"); }},
    ImageFormat{"HEIC", [](Start start) { return has_brand(start, "heic|heix|hevc|heim|heis|mif1|msf1"); }},
    ImageFormat{"JPEG XL",
                [](Start start) { return start.starts_with("\xff\x0a") || has_at(start, 3, "\x0cJXL "); }},
    ImageFormat{
        "JPEG 2000",
        [](Start start) { return start.starts_with("\xff\x4f\xff\x51") || has_at(start, 3, "\x0cjP  "); }},
    ImageFormat{"DICOM", [](Start start) { return has_at(start, 128, "DICM"); }},
    ImageFormat{"OpenEXR", [](Start start) { return start.starts_with("v/1\x01"); }},
    ImageFormat{"Radiance",
                [](Start start) { return start.starts_with("#?RADIANCE") || start.starts_with("#?RGBE"); }},
    ImageFormat{"FITS", [](Start start) { return start.starts_with("SIMPLE  ="); }},
    ImageFormat{"Photoshop", [](Start start) { return start.starts_with("8BPS"); }},
    ImageFormat{"QOI", [](Start start) { return start.starts_with("qoif"); }}};

}  // namespace

const ImageFormat* image_format_of(std::string_view start) {
  const auto* const format =
      std::ranges::find_if(kFormats, [&](const ImageFormat& one) { return one.has_signature(start); });
  return format == kFormats.end() ? nullptr : format;
}

void check_image_size(int64_t height, int64_t width) {
  GRADUS_CHECK(height > 0 && width > 0, "it is corrupt: it has {} x {} pixels", width, height);
  GRADUS_CHECK(height <= kPixelLimit / width, "its {} x {} pixels are more than the limit of {}", width,
               height, kPixelLimit);
}

void check_image_size(int64_t height, int64_t width, std::string_view file, int64_t most_pixels_per_byte) {
  check_image_size(height, width);
  GRADUS_CHECK(height * width <= std::ssize(file) * most_pixels_per_byte,
               "it is truncated or corrupt: {} bytes cannot hold {} x {} pixels", file.size(), width, height);
}

void refuse_truncated(bool has_run_out, std::string_view file) {
  GRADUS_CHECK(!has_run_out, "it is truncated after {} bytes", file.size());
}

Array empty_samples(int64_t height, int64_t width, int64_t channels, DType dtype) {
  return kernels::empty({height, width, channels}, dtype, Device::cpu());
}

int exif_orientation(std::string_view exif) {
  if (exif.empty()) return 1;
  constexpr std::string_view kHeader = "Exif\0\0"sv;  // which libexif needs, and only JPEG always has
  const std::string block = std::string(exif.starts_with(kHeader) ? "" : kHeader).append(exif);
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(reinterpret_cast<const uint8_t*>(block.data()),
                              static_cast<unsigned>(block.size())),
      &exif_data_unref);
  GRADUS_CHECK(data, "there is no memory to read its EXIF data");
  const ExifEntry* const entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
}

}  // namespace gradus::detail
