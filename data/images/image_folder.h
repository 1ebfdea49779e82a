#pragma once

#include <gradus/data/dataset.h>
#include <gradus/io/io.h>

namespace gradus::data {

/// Options of `ImageFolder`.
struct ImageFolderOptions {
  io::ImageMode mode = io::ImageMode::RGB;
  /// The classes in the order of their numbers, such as another folder's. By default its subfolders, sorted.
  std::vector<std::string> classes{};
  bool skip_others = false;  ///< leaves out the images that are in no class's folder, which are else an error
};

/// Images in one folder for each class: root/cat/1.jpg. A file is read each time that it is asked for.
/// An input is what `io::load_image` gives with `scale`, float32 [C, H, W] in [0, 1]. A target is int64.
class ImageFolder : public Dataset {
 public:
  explicit ImageFolder(const std::string& root, const ImageFolderOptions& options = {});

  int64_t size() const override { return std::ssize(files_); }
  Example get(int64_t index) const override;
  /// The file of an example.
  const std::string& path(int64_t index) const;

  std::vector<std::string> classes;  ///< the folder that each target number stands for

 private:
  io::ImageMode mode_;
  std::vector<std::pair<std::string, int64_t>> files_;  // each with its class
};

}  // namespace gradus::data
