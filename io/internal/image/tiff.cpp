// Grey and RGB samples are copied as they are stored. libtiff brings all other kinds to 8-bit RGBA.
#include <gradus/core/internal/check.h>
#include <gradus/io/internal/image/formats.h>
#include <gradus/io/internal/image/tiff_file.h>
#include <gradus/ops/ops.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace gradus::detail {
namespace {

// The pixels lie in blocks, which are tiles or strips of whole rows. A block has all channels, or one.
struct Layout {
  explicit Layout(const TiffFile& file)
      : height(file.tag<uint32_t>(TIFFTAG_IMAGELENGTH)),
        width(file.tag<uint32_t>(TIFFTAG_IMAGEWIDTH)),
        channels(file.tag<uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
        bits(file.tag<uint16_t>(TIFFTAG_BITSPERSAMPLE)),
        is_tiled(TIFFIsTiled(file.get()) != 0),
        block_height(is_tiled ? file.tag<uint32_t>(TIFFTAG_TILELENGTH)
                              : std::min<int64_t>(height, file.tag<uint32_t>(TIFFTAG_ROWSPERSTRIP))),
        block_width(is_tiled ? file.tag<uint32_t>(TIFFTAG_TILEWIDTH) : width),
        block_channels(file.tag<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? 1 : channels) {
    check_image_size(height, width);
    check_image_size(block_height, block_width);
    GRADUS_CHECK(round_up(height, block_height) * round_up(width, block_width) <= 4 * kPixelLimit,
                 "it is corrupt: its tiles of {} x {} lie far outside its pixels", block_width, block_height);
  }

  int64_t block_row_bytes() const { return (block_width * block_channels * bits + 7) / 8; }

  int64_t height, width, channels, bits;
  bool is_tiled;
  int64_t block_height, block_width, block_channels;
};

struct Block {
  int64_t channel, top, left, rows;
  std::unique_ptr<uint8_t[]> bytes;
};

// All of them before any tensor is made, so that a file which lies about its size takes little memory.
std::vector<Block> read_blocks(const TiffFile& file, const Layout& layout) {
  const auto read = layout.is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  std::vector<Block> blocks;
  for (int64_t channel = 0; channel < layout.channels; channel += layout.block_channels)
    for (int64_t top = 0; top < layout.height; top += layout.block_height)
      for (int64_t left = 0; left < layout.width; left += layout.block_width) {
        const int64_t rows = std::min(layout.block_height, layout.height - top);
        const int64_t size = (layout.is_tiled ? layout.block_height : rows) * layout.block_row_bytes();
        auto bytes = std::make_unique_for_overwrite<uint8_t[]>(static_cast<size_t>(size));
        file.check(read(file.get(), static_cast<uint32_t>(blocks.size()), bytes.get(), size) == size);
        blocks.push_back({channel, top, left, rows, std::move(bytes)});
      }
  return blocks;
}

// Samples of 9 to 15 bits lie end to end, with the highest bit first.
void copy_sample(const uint8_t* row, int64_t index, int64_t bits, std::byte* to) {
  if (bits % 8 == 0) {
    std::memcpy(to, row + index * bits / 8, static_cast<size_t>(bits / 8));
    return;
  }
  uint16_t value = 0;
  for (int64_t bit = index * bits; bit < (index + 1) * bits; ++bit)
    value = static_cast<uint16_t>(value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1));
  std::memcpy(to, &value, sizeof(value));
}

Tensor joined(const std::vector<Block>& blocks, const Layout& layout, const StoredType& type) {
  const Array samples = empty_samples(layout.height, layout.width, layout.channels, type.dtype);
  const int64_t step = layout.channels / layout.block_channels * type.size;
  for (const Block& block : blocks) {
    const int64_t count = std::min(layout.block_width, layout.width - block.left) * layout.block_channels;
    for (int64_t row = 0; row < block.rows; ++row) {
      const uint8_t* const from = block.bytes.get() + row * layout.block_row_bytes();
      const int64_t first = ((block.top + row) * layout.width + block.left) * layout.channels + block.channel;
      for (int64_t i = 0; i < count; ++i)
        copy_sample(from, i, layout.bits, samples.data() + first * type.size + i * step);
    }
  }
  return wrap_stored(samples, type);
}

bool is_premultiplied(const TiffFile& file) {
  uint16_t count = 0;
  const uint16_t* kinds = nullptr;
  TIFFGetFieldDefaulted(file.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  return count > 0 && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
}

void divide_by_alpha(const Picture& picture) {
  const int64_t colours = picture.samples.size(2) - 1;
  Tensor colour = picture.samples.narrow(2, 0, colours);
  const Tensor alpha = picture.samples.narrow(2, colours, 1).to(DType::Float64) / picture.white;
  const Tensor plain = where(alpha > 0, colour / alpha, 0);
  colour.copy_(is_floating_point(colour.dtype()) ? plain : clamp_max(round(plain), picture.white));
}

Picture read_as_stored(const TiffFile& file, const Layout& layout, uint16_t photometric) {
  const int64_t colours = photometric == PHOTOMETRIC_RGB ? 3 : 1;
  GRADUS_CHECK(layout.channels == colours || layout.channels == colours + 1,
               "its {} bands are not grey or RGB, with or without alpha; store them as .npy",
               layout.channels);
  const auto format = file.tag<uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const char kind = format == SAMPLEFORMAT_IEEEFP ? 'f' : format == SAMPLEFORMAT_INT ? 'i' : 'u';
  const StoredType* const type = stored_type_coded(fmt::format("{}{}", kind, (layout.bits + 7) / 8));
  GRADUS_CHECK(type && format <= SAMPLEFORMAT_VOID && layout.bits <= (kind == 'f' ? 64 : 32) &&
                   (layout.bits % 8 == 0 || type->code == "u2"),
               "its samples of {} bits in TIFF's format {} are not supported; store them as .npy",
               layout.bits, format);

  const double white =
      kind == 'f' ? 1 : std::exp2(static_cast<double>(layout.bits - (kind == 'i' ? 1 : 0))) - 1;
  const Picture picture{joined(read_blocks(file, layout), layout, *type), white};
  if (photometric == PHOTOMETRIC_MINISWHITE && kind == 'u') {
    Tensor grey = picture.samples.narrow(2, 0, 1);
    grey.copy_(static_cast<int64_t>(white) - grey);
  }
  if (layout.channels > colours && is_premultiplied(file)) divide_by_alpha(picture);
  return picture;
}

// Asking for the file's own orientation keeps libtiff from mirroring the rows, which is all that it can do.
Picture read_as_rgba(const TiffFile& file, const Layout& layout, int orientation) {
  GRADUS_CHECK(layout.bits <= 8, "its {}-bit samples are not grey or RGB; convert it to those", layout.bits);
  const auto pixels =
      std::make_unique_for_overwrite<uint32_t[]>(static_cast<size_t>(layout.height * layout.width));
  file.check(TIFFReadRGBAImageOriented(file.get(), static_cast<uint32_t>(layout.width),
                                       static_cast<uint32_t>(layout.height), pixels.get(), orientation,
                                       /*stop_on_error=*/1) != 0);
  const Array samples = empty_samples(layout.height, layout.width, 4);
  std::memcpy(samples.data(), pixels.get(), bytes_of(samples).size());
  return {wrap(samples)};
}

}  // namespace

Picture decode_tiff(std::string_view file) {
  const TiffFile tiff(file);
  const Layout layout(tiff);
  const auto photometric = tiff.tag<uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const int orientation = tiff.tag<uint16_t>(TIFFTAG_ORIENTATION);
  Picture picture = layout.bits >= 8 && photometric <= PHOTOMETRIC_RGB
                        ? read_as_stored(tiff, layout, photometric)
                        : read_as_rgba(tiff, layout, orientation);
  picture.orientation = orientation;
  return picture;
}

}  // namespace gradus::detail
