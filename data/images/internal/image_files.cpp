#include <gradus/data/images/internal/image_files.h>
#include <gradus/io/internal/file.h>
#include <gradus/io/internal/file_names.h>
#include <gradus/io/internal/image/formats.h>
#include <gradus/io/internal/signature.h>
#include <gradus/io/internal/text.h>

#include <algorithm>

namespace gradus::detail {
namespace {

namespace fs = std::filesystem;

bool is_clutter(const std::string& name) {
  return name.starts_with("._") || name.starts_with(".Trash") || name.starts_with(".trashed-") ||
         is_among(name,
                  "__MACOSX|.AppleDouble|.ipynb_checkpoints|.thumbnails|@eaDir|.cache|.git|.svn|.hg|.dvc");
}

const ImageFormat* format_of(const std::string& path) {
  return naming_file("while looking for images", path, [&] { return image_format_of(first_bytes(path)); });
}

bool is_image(const fs::path& path) {
  const bool is_hidden = path.filename().native().starts_with('.');
  if (!is_hidden && has_image_name(path)) return true;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  // A link to a disk that is not mounted may stand for any number of images.
  GRADUS_CHECK(!error || is_hidden, "cannot reach '{}': {}", path.string(), error.message());
  return fs::is_regular_file(status) && format_of(path) != nullptr;
}

void gather(const fs::path& path, std::vector<fs::path>& above, std::vector<std::string>& images) {
  if (!is_folder(path)) {
    if (is_image(path)) images.push_back(path);
    return;
  }
  std::error_code error;
  if (std::ranges::any_of(above, [&](const fs::path& other) { return fs::equivalent(other, path, error); }))
    return;
  above.push_back(path);
  for (const fs::path& entry : list_folder(path)) gather(entry, above, images);
  above.pop_back();
}

}  // namespace

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error))
    if (!is_clutter(entry->path().filename())) entries.push_back(*entry);
  GRADUS_CHECK(!error, "cannot list '{}': {}", folder.string(), error.message());
  std::ranges::sort(entries);
  return entries;
}

bool is_folder(const fs::path& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

std::vector<std::string> find_images(const fs::path& path, const fs::path& root) {
  std::vector<fs::path> above{root};
  std::vector<std::string> images;
  gather(path, above, images);
  return images;
}

void refuse_other_format(const std::string& image) {
  if (has_decoded_image_name(image)) return;
  const ImageFormat* const format = format_of(image);
  GRADUS_CHECK(format && format->decode, "the image '{}' is {}; convert it to {}, or move it away", image,
               format ? format->name : "in another format", kDecodedFormats);
}

}  // namespace gradus::detail
