// A PBM, PGM or PPM file is "P" and a digit, the width, the height and, but for a PBM, the value of white.
// Then come the samples: as text in P1 to P3, and as big-endian bytes in P4 to P6. stb reads 16 bits in
// the wrong order, and ignores the value of white.
#include <gradus/core/internal/check.h>
#include <gradus/io/internal/image/formats.h>

#include <algorithm>
#include <charconv>

namespace gradus::detail {
namespace {

class PnmReader {
 public:
  explicit PnmReader(std::string_view file) : file_(file), rest_(file.substr(2)) {}

  Picture read() {
    const int64_t width = number();
    const int64_t height = number();
    const int64_t white = is_bitmap() ? 1 : number();
    GRADUS_CHECK(white >= 1 && white <= UINT16_MAX, "it is corrupt: its white is {}, not 1 to 65535", white);
    check_image_size(height, width, file_, 8);
    if (!is_text())
      skip_one_space(height * (is_bitmap() ? (width + 7) / 8 : width * channels() * (white > 255 ? 2 : 1)));

    const Array samples = empty_samples(height, width, channels(), white > 255 ? DType::Int32 : DType::UInt8);
    for (int64_t i = 0; i < samples.numel(); ++i) {
      const int64_t value = is_bitmap() ? 1 - bit(i % width) : is_text() ? number() : binary(white);
      GRADUS_CHECK(value >= 0 && value <= white, "it is corrupt: a sample is outside 0 to {}", white);
      if (white > 255) {
        samples.data<int32_t>()[i] = static_cast<int32_t>(value);
      } else {
        samples.data<uint8_t>()[i] =
            static_cast<uint8_t>(white == 255 ? value : (value * 255 + white / 2) / white);
      }
    }
    return {wrap(samples), std::max(static_cast<double>(white), 255.0)};
  }

 private:
  bool is_text() const { return file_[1] <= '3'; }
  bool is_bitmap() const { return file_[1] == '1' || file_[1] == '4'; }
  int64_t channels() const { return file_[1] == '3' || file_[1] == '6' ? 3 : 1; }

  uint8_t byte() {
    if (rest_.empty()) refuse_truncated(true, file_);
    const char first = rest_.front();
    rest_.remove_prefix(1);
    return static_cast<uint8_t>(first);
  }

  void skip_to(size_t place) { rest_.remove_prefix(std::min(place, rest_.size())); }

  void skip_spaces_and_comments() {
    for (;; skip_to(rest_.find_first_of("\r\n"))) {
      skip_to(rest_.find_first_not_of(" \t\r\n"));
      if (!rest_.starts_with('#')) return;
    }
  }

  // A sample may look like a space. So a line break in two bytes is told by the length of what follows.
  void skip_one_space(int64_t sample_bytes) {
    if (rest_.starts_with('#')) skip_to(rest_.find_first_of("\r\n"));
    skip_to(rest_.starts_with("\r\n") && std::ssize(rest_) >= sample_bytes + 2 ? 2 : 1);
  }

  int64_t number() {
    skip_spaces_and_comments();
    refuse_truncated(rest_.empty(), file_);
    int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    GRADUS_CHECK(error == std::errc{}, "it is corrupt: there should be a number at byte {}",
                 file_.size() - rest_.size());
    skip_to(static_cast<size_t>(end - rest_.data()));
    return value;
  }

  int64_t binary(int64_t white) {
    const int64_t first = byte();
    return white > 255 ? first << 8 | byte() : first;
  }

  // 1 is black. Each row starts a new byte.
  int64_t bit(int64_t column) {
    if (is_text()) {
      skip_spaces_and_comments();
      return byte() - '0';
    }
    if (column % 8 == 0) bits_ = byte();
    return bits_ >> (7 - column % 8) & 1;
  }

  std::string_view file_;
  std::string_view rest_;
  uint8_t bits_ = 0;
};

}  // namespace

Picture decode_pnm(std::string_view file) { return PnmReader(file).read(); }

}  // namespace gradus::detail
