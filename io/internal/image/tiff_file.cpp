#include <gradus/core/internal/check.h>
#include <gradus/io/internal/image/formats.h>
#include <gradus/io/internal/image/tiff_file.h>
#include <gradus/io/internal/text.h>

#include <algorithm>
#include <cstdio>
#include <vector>

namespace gradus::detail {

TiffFile::TiffFile(std::string_view file) : file_(file) {
  open();
  find_page();
  error_ = {};  // libtiff has passed over a tag that it does not need
  check(true);
}

void TiffFile::check(bool has_succeeded) const {
  refuse_truncated(has_run_out_, file_);
  GRADUS_CHECK(has_succeeded && error_[0] == '\0', "it is corrupt or of an unsupported kind: {}",
               error_[0] != '\0' ? error_.data() : "its pixels cannot be decoded");
}

void TiffFile::open() {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 &TIFFOpenOptionsFree);
  GRADUS_CHECK(options, "there is no memory for its decoder");
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), note_warning, this);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), 8 * kPixelLimit);
  const auto write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; };
  const auto close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t self) -> toff_t { return static_cast<TiffFile*>(self)->file_.size(); };
  tiff_.reset(
      TIFFClientOpenExt("TIFF", "rm", this, read, write, seek, close, size, nullptr, nullptr, options.get()));
  if (!tiff_) check(false);
}

void TiffFile::find_page() {
  std::vector<uint64_t> pages;
  do {
    if ((tag<uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0)
      pages.push_back(TIFFCurrentDirOffset(get()));
  } while (pages.size() < 2 && TIFFReadDirectory(get()) != 0);
  GRADUS_CHECK(!pages.empty(), "it has only a preview, as a camera's raw file does; convert it to PNG");
  if (TIFFSetSubDirectory(get(), pages[0]) == 0) check(false);
  GRADUS_CHECK(
      pages.size() == 1 && tag<uint32_t>(TIFFTAG_IMAGEDEPTH, 1) == 1,
      "it has several pages, and one image would lose the others; put each in a file, as tiffsplit does");
}

tmsize_t TiffFile::read(thandle_t self, void* destination, tmsize_t bytes) {
  auto& file = *static_cast<TiffFile*>(self);
  const size_t count = file.file_.copy(static_cast<char*>(destination), static_cast<size_t>(bytes),
                                       std::min<uint64_t>(file.position_, file.file_.size()));
  file.position_ += count;
  if (count < static_cast<size_t>(bytes)) file.has_run_out_ = true;
  return static_cast<tmsize_t>(count);
}

toff_t TiffFile::seek(thandle_t self, toff_t offset, int origin) {
  auto& file = *static_cast<TiffFile*>(self);
  return file.position_ = offset + (origin == SEEK_SET   ? 0
                                    : origin == SEEK_CUR ? file.position_
                                                         : file.file_.size());
}

int TiffFile::note_error(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format,
                         va_list values) {
  auto& error = static_cast<TiffFile*>(self)->error_;
  if (error[0] == '\0') std::vsnprintf(error.data(), error.size(), format, values);
  return 1;  // which keeps it from the process's own handler
}

// These decoders only warn of damaged data, and then go on.
int TiffFile::note_warning(TIFF* tiff, void* self, const char* module, const char* format, va_list values) {
  const std::string_view source = module != nullptr ? module : "";
  const bool is_damage = is_among(source, "JPEGLib|LibJpeg|PackBitsDecode") || source.starts_with("Fax") ||
                         std::string_view(format).starts_with("Improper JPEG");
  return is_damage ? note_error(tiff, self, module, format, values) : 1;
}

}  // namespace gradus::detail
