#pragma once

#include <tiffio.h>

#include <array>
#include <cstdarg>
#include <memory>
#include <string_view>

namespace gradus::detail {

/// libtiff on a file in memory. What the library would print becomes an Error, or is dropped.
class TiffFile {
 public:
  /// Moves to the file's only page. Thumbnails, masks and the lower levels of a pyramid do not count.
  explicit TiffFile(std::string_view file);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  TIFF* get() const { return tiff_.get(); }

  /// A tag of one number, whose type in libtiff is `T`.
  template <class T>
  T tag(uint32_t number, T if_absent = 0) const {
    TIFFGetFieldDefaulted(get(), number, &if_absent);
    return if_absent;
  }

  /// Throws if a call has failed, or if it has made up pixels.
  void check(bool has_succeeded) const;

 private:
  void open();
  void find_page();

  static tmsize_t read(thandle_t self, void* destination, tmsize_t bytes);
  static toff_t seek(thandle_t self, toff_t offset, int origin);
  static int note_error(TIFF*, void* self, const char* module, const char* format, va_list values);
  static int note_warning(TIFF*, void* self, const char* module, const char* format, va_list values);

  std::string_view file_;
  uint64_t position_ = 0;
  bool has_run_out_ = false;
  std::array<char, 200> error_{};
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, &TIFFClose};
};

}  // namespace gradus::detail
