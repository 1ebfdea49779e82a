#include <gradus/data/images/image_folder.h>
#include <gradus/data/images/internal/image_files.h>
#include <gradus/data/internal/class_names.h>
#include <gradus/io/internal/file.h>
#include <gradus/io/internal/text.h>
#include <gradus/ops/creation.h>

#include <algorithm>

namespace gradus::data {
namespace {

// A folder in the root, or a single image there.
struct Entry {
  std::string name;
  bool is_folder;
  std::vector<std::string> images;

  bool is_hidden() const { return name.starts_with('.'); }
};

std::vector<Entry> entries_of(const std::string& root) {
  std::vector<Entry> entries;
  for (const std::filesystem::path& path : detail::list_folder(root)) {
    Entry entry{path.filename(), detail::is_folder(path), detail::find_images(path, root)};
    if (!entry.images.empty() || (entry.is_folder && !entry.is_hidden())) entries.push_back(std::move(entry));
  }
  return entries;
}

std::vector<std::string> classes_of(const std::vector<Entry>& entries) {
  detail::ClassNames classes;
  for (const Entry& entry : entries)
    if (entry.is_folder && !entry.is_hidden()) classes.add(entry.name);
  return classes.sorted();
}

// A folder's name may be in another case, unless that would fit two classes.
class ClassFinder {
 public:
  explicit ClassFinder(const std::vector<std::string>& classes) : classes_(classes) {
    for (size_t number = 0; number < classes.size(); ++number) {
      GRADUS_CHECK(classes[number].find('/') == std::string::npos,
                   "the class '{}' is a path, not a folder's name", classes[number]);
      const auto [entry, is_new] = caseless_.try_emplace(detail::caseless_form(classes[number]), number);
      if (!is_new) entry->second = -1;
    }
  }

  int64_t class_of(const Entry& entry) const {
    if (!entry.is_folder) return -1;
    if (const int64_t number = classes_.find(entry.name); number >= 0) return number;
    const auto close = caseless_.find(detail::caseless_form(entry.name));
    return close == caseless_.end() ? -1 : close->second;
  }

 private:
  detail::ClassNames classes_;
  std::map<std::string, int64_t> caseless_;
};

std::vector<std::pair<std::string, int64_t>> files_of(std::vector<Entry> entries,
                                                      const std::vector<std::string>& classes,
                                                      bool skip_others) {
  const ClassFinder finder(classes);
  std::vector<std::pair<std::string, int64_t>> files;
  for (Entry& entry : entries) {
    const int64_t number = finder.class_of(entry);
    if (number < 0) {
      GRADUS_CHECK(skip_others || entry.images.empty(),
                   "the image '{}' is in no class's folder; {}, or set `skip_others` to leave it out",
                   entry.images.front(),
                   entry.is_folder ? fmt::format("list '{}' in `classes`", entry.name) : "move it into one");
      continue;
    }
    GRADUS_CHECK(!entry.images.empty(), "the folder '{}' has no image", entry.name);
    for (std::string& image : entry.images) {
      detail::refuse_other_format(image);
      files.emplace_back(std::move(image), number);
    }
  }
  GRADUS_CHECK(!files.empty(), "it has no folder of a class; the images go in one for each");
  std::stable_sort(files.begin(), files.end(),
                   [](const auto& a, const auto& b) { return a.second < b.second; });
  return files;
}

}  // namespace

ImageFolder::ImageFolder(const std::string& root, const ImageFolderOptions& options) : mode_(options.mode) {
  detail::naming_file("ImageFolder", root, [&] {
    std::vector<Entry> entries = entries_of(root);
    classes = options.classes.empty() ? classes_of(entries) : options.classes;
    files_ = files_of(std::move(entries), classes, options.skip_others);
  });
}

const std::string& ImageFolder::path(int64_t index) const {
  GRADUS_CHECK(index >= 0 && index < size(), "ImageFolder: the index {} is outside its {} examples", index,
               size());
  return files_[static_cast<size_t>(index)].first;
}

Example ImageFolder::get(int64_t index) const {
  const Tensor image = io::load_image(path(index), {.mode = mode_, .scale = true});
  return {image, tensor(files_[static_cast<size_t>(index)].second)};
}

}  // namespace gradus::data
