#include <gradus/core/internal/check.h>
#include <gradus/io/internal/image/formats.h>

#include <webp/demux.h>

#include <algorithm>
#include <memory>

namespace gradus::detail {
namespace {

int orientation_of(const WebPDemuxer* container) {
  WebPChunkIterator exif;
  if (WebPDemuxGetChunk(container, "EXIF", 1, &exif) == 0) return 1;
  return exif_orientation({reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size});
}

}  // namespace

// A still image is an animation's first frame, which may cover only a part of its canvas.
Picture decode_webp(std::string_view file) {
  const WebPData data{reinterpret_cast<const uint8_t*>(file.data()), file.size()};
  WebPDemuxState state = WEBP_DEMUX_PARSE_ERROR;
  const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> container(WebPDemuxPartial(&data, &state),
                                                                           &WebPDemuxDelete);
  WebPIterator frame;
  GRADUS_CHECK(state == WEBP_DEMUX_DONE && container && WebPDemuxGetFrame(container.get(), 1, &frame) != 0,
               "it is truncated or corrupt: its {} bytes are not the chunks of a whole WebP image",
               file.size());
  const int64_t height = WebPDemuxGetI(container.get(), WEBP_FF_CANVAS_HEIGHT);
  const int64_t width = WebPDemuxGetI(container.get(), WEBP_FF_CANVAS_WIDTH);
  check_image_size(height, width);

  const int64_t channels = frame.has_alpha != 0 || frame.height < height || frame.width < width ? 4 : 3;
  const auto decode = channels == 4 ? WebPDecodeRGBA : WebPDecodeRGB;
  const std::unique_ptr<uint8_t, decltype(&WebPFree)> pixels(
      decode(frame.fragment.bytes, frame.fragment.size, &frame.width, &frame.height), &WebPFree);
  GRADUS_CHECK(pixels && frame.y_offset + frame.height <= height && frame.x_offset + frame.width <= width,
               "it is corrupt: its pixels cannot be decoded");

  const Array canvas = empty_samples(height, width, channels);
  std::ranges::fill(bytes_of(canvas), 0);
  for (int64_t row = 0; row < frame.height; ++row)
    std::copy_n(pixels.get() + row * frame.width * channels, frame.width * channels,
                canvas.data<uint8_t>() + ((frame.y_offset + row) * width + frame.x_offset) * channels);
  return {.samples = wrap(canvas), .orientation = orientation_of(container.get())};
}

}  // namespace gradus::detail
