#include <gradus/core/internal/check.h>
#include <gradus/data/images/internal/pixels.h>
#include <gradus/data/images/mnist.h>
#include <gradus/io/io.h>

#include <filesystem>

namespace gradus::data {
namespace {

// The files are published as train-images-idx3-ubyte.gz. Some tools unpack that to a name with a dot.
std::string find_file(const std::string& folder, const std::string& stem, int rank) {
  std::error_code error;
  GRADUS_CHECK(std::filesystem::is_directory(folder, error), "mnist: there is no folder '{}'", folder);
  for (const char separator : {'-', '.'})
    for (const char* extension : {"", ".gz"}) {
      const auto path =
          std::filesystem::path(folder) / fmt::format("{}{}idx{}-ubyte{}", stem, separator, rank, extension);
      if (std::filesystem::is_regular_file(path, error)) return path;
    }
  detail::fail("mnist: the folder '{}' has no file {}-idx{}-ubyte, with or without .gz", folder, stem, rank);
}

Tensor read_bytes(const std::string& folder, const std::string& stem, int rank) {
  const std::string path = find_file(folder, stem, rank);
  Tensor values = io::load_idx(path);
  GRADUS_CHECK(values.dtype() == DType::UInt8 && values.dim() == rank,
               "mnist: '{}' holds {} {}, not uint8 of rank {}", path, values.dtype(), values.shape(), rank);
  return values;
}

}  // namespace

TensorDataset mnist(const std::string& folder, Split split) {
  const std::string prefix = split == Split::Train ? "train" : "t10k";
  const Tensor images = read_bytes(folder, prefix + "-images", 3);
  const Tensor labels = read_bytes(folder, prefix + "-labels", 1);
  GRADUS_CHECK(images.size(0) == labels.size(0), "mnist: the {} files in '{}' have {} images but {} labels",
               prefix, folder, images.size(0), labels.size(0));
  return {detail::unit_pixels(images.unsqueeze(1)), labels.to(DType::Int64)};
}

}  // namespace gradus::data
