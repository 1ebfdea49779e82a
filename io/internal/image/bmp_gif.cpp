// BMP and GIF, by stb_image.
#include <gradus/core/internal/check.h>
#include <gradus/io/internal/image/formats.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

// A private copy, which cannot clash with a user's own.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_ASSERT(condition) static_cast<void>(0)
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include <stb/stb_image.h>

namespace gradus::detail {
namespace {

using Memory = std::unique_ptr<uint8_t, decltype(&stbi_image_free)>;

// stb reads zeros past the end of a file, and only its callbacks can tell that it did.
struct Source {
  std::string_view rest;
  bool has_run_out = false;

  static Source& of(void* source) { return *static_cast<Source*>(source); }
  static int is_at_end(void* source) { return of(source).rest.empty() ? 1 : 0; }
  static void skip(void* source, int bytes) {
    of(source).rest.remove_prefix(std::min(static_cast<size_t>(bytes), of(source).rest.size()));
  }
  static int read(void* source, char* destination, int bytes) {
    const auto count = static_cast<int>(of(source).rest.copy(destination, static_cast<size_t>(bytes)));
    of(source).has_run_out = count == 0;
    skip(source, count);
    return count;
  }
};

constexpr stbi_io_callbacks kCallbacks{Source::read, Source::skip, Source::is_at_end};

void check_decoded(bool is_whole, const Source& source, std::string_view file) {
  refuse_truncated(source.has_run_out, file);
  GRADUS_CHECK(is_whole, "it is corrupt or of an unsupported kind, such as a compressed BMP");
}

void check_size(std::string_view file, int64_t most_pixels_per_byte) {
  Source source{file};
  int width = 0;
  int height = 0;  // negative in a BMP that starts with its top row
  check_decoded(stbi_info_from_callbacks(&kCallbacks, &source, &width, &height, nullptr) != 0, source, file);
  check_image_size(std::abs(int64_t{height}), width, file, most_pixels_per_byte);
}

Picture picture_of(const Memory& pixels, int height, int width, int channels) {
  const Array samples = empty_samples(height, width, channels);
  std::copy_n(pixels.get(), samples.numel(), samples.data<uint8_t>());
  return {wrap(samples)};
}

}  // namespace

Picture decode_bmp(std::string_view file) {
  check_size(file, 8);
  constexpr char kOs2HeaderLength = 12;  // stb misses the last colours of such a file's palette
  GRADUS_CHECK(file[14] != kOs2HeaderLength || file[24] == 24,
               "it is an OS/2 bitmap with a palette; convert it to PNG");
  Source source{file};
  int width = 0;
  int height = 0;
  int channels = 0;
  const Memory pixels(stbi_load_from_callbacks(&kCallbacks, &source, &width, &height, &channels, 0),
                      &stbi_image_free);
  check_decoded(pixels != nullptr, source, file);
  return picture_of(pixels, height, width, channels);
}

// The first frame. Only the decoder's own state tells whether the codes reached its last row.
Picture decode_gif(std::string_view file) {
  check_size(file, 4096);
  Source source{file};
  stbi_io_callbacks callbacks = kCallbacks;
  stbi__context context;
  stbi__start_callbacks(&context, &callbacks, &source);
  const auto gif = std::make_unique<stbi__gif>();
  const uint8_t* const frame = stbi__gif_load_next(&context, gif.get(), nullptr, 4, nullptr);
  const Memory pixels(gif->out, &stbi_image_free);
  for (uint8_t* const scratch : {gif->background, gif->history}) stbi_image_free(scratch);
  check_decoded(pixels && frame == pixels.get() && gif->cur_y >= gif->max_y, source, file);
  return picture_of(pixels, gif->h, gif->w, 4);
}

}  // namespace gradus::detail
