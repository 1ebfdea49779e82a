#include <gradus/core/internal/check.h>
#include <gradus/io/internal/numpy/npy_header.h>

#include <charconv>
#include <set>

namespace gradus::detail {
namespace {

class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : text_(text) {}

  NpyHeader parse() {
    NpyHeader header;
    std::set<std::string_view> keys;
    expect("{");
    read_items("}", [&] {
      const std::string_view key = read_string();
      keys.insert(key);
      expect(":");
      read_value(key, header);
    });
    GRADUS_CHECK(keys.size() == 3, "the header lacks one of descr, fortran_order and shape");
    skip_spaces();
    require(position_ == text_.size(), "its end");
    return header;
  }

 private:
  void read_value(std::string_view key, NpyHeader& header) {
    if (key == "descr") {
      GRADUS_CHECK(!accept("["), "structured arrays are not supported; save each field by itself");
      header.descr = read_string();
    } else if (key == "fortran_order") {
      header.fortran_order = accept("True");
      if (!header.fortran_order) expect("False");
    } else {
      require(key == "shape", "descr, fortran_order or shape");
      header.shape = read_shape();
    }
  }

  Shape read_shape() {
    Shape shape;
    expect("(");
    read_items(")", [&] {
      GRADUS_CHECK(shape.size() < Shape::kMaxDims, "the shape is longer than the limit of {} numbers",
                   Shape::kMaxDims);
      int64_t size = 0;
      const auto [end, error] = std::from_chars(text_.data() + position_, text_.data() + text_.size(), size);
      require(error == std::errc{} && size >= 0, "a size from 0 to 2^63 - 1");
      position_ = static_cast<size_t>(end - text_.data());
      accept("L");  // as Python 2 wrote it
      shape.push_back(size);
    });
    return shape;
  }

  // The last item may have a comma too.
  void read_items(std::string_view closer, const auto& read_item) {
    while (!accept(closer)) {
      read_item();
      if (!accept(",")) return expect(closer);
    }
  }

  std::string_view read_string() {
    require(accept("'") || accept("\""), "a string");
    const size_t start = position_;
    const size_t end = text_.find(text_[start - 1], start);
    require(end != std::string_view::npos, "a closing quote");
    position_ = end + 1;
    return text_.substr(start, end - start);
  }

  void skip_spaces() { position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size()); }

  bool accept(std::string_view token) {
    skip_spaces();
    const bool is_there = text_.substr(position_).starts_with(token);
    if (is_there) position_ += token.size();
    return is_there;
  }

  void expect(std::string_view token) { require(accept(token), token); }

  void require(bool condition, std::string_view wanted) const {
    GRADUS_CHECK(condition, "the header is malformed: at its byte {} there should be {}", position_, wanted);
  }

  std::string_view text_;
  size_t position_ = 0;
};

}  // namespace

NpyHeader parse_npy_header(std::string_view text) { return HeaderParser(text).parse(); }

}  // namespace gradus::detail
