// A file is a run of records: the labels in a byte each, and then the red, green and blue planes.
#include <gradus/data/images/cifar.h>
#include <gradus/data/images/internal/pixels.h>
#include <gradus/io/internal/file.h>
#include <gradus/io/internal/signature.h>
#include <gradus/ops/ops.h>

#include <filesystem>

namespace gradus::data {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kImageBytes = int64_t{3} * 32 * 32;

struct Edition {
  const char* name;
  const char* folder;
  int64_t label_bytes;  // the last is the class
  int64_t classes;
};

Tensor read_records(const Edition& edition, const std::string& path) {
  detail::signature_of(path);  // explains a pickle or a pointer
  detail::InputFile file(path);
  const int64_t width = edition.label_bytes + kImageBytes;
  const auto bytes = static_cast<int64_t>(file.size());
  GRADUS_CHECK(bytes > 0 && bytes % width == 0, "it is truncated: its {} bytes are not whole records of {}",
               bytes, width);
  Tensor records = empty({bytes / width, width}, {.dtype = DType::UInt8});
  file.read(records.data_ptr<uint8_t>(), file.size());
  const auto label = records.select(1, edition.label_bytes - 1).max().item<int64_t>();
  GRADUS_CHECK(label < edition.classes, "it has the label {}, but there are {} classes", label,
               edition.classes);
  return records;
}

TensorDataset read(const Edition& edition, fs::path folder, const std::vector<std::string>& stems) {
  std::error_code error;
  if (fs::is_directory(folder / edition.folder, error)) folder /= edition.folder;
  std::vector<Tensor> parts;
  for (const std::string& stem : stems) {
    const std::string path = folder / (stem + ".bin");
    GRADUS_CHECK(fs::exists(path, error),
                 "{}: there is no file '{}'; it comes with the dataset's binary version", edition.name, path);
    parts.push_back(detail::naming_file(edition.name, path, [&] { return read_records(edition, path); }));
  }
  const Tensor records = cat(parts);
  return {detail::unit_pixels(records.slice(1, edition.label_bytes)).reshape({-1, 3, 32, 32}),
          records.select(1, edition.label_bytes - 1).to(DType::Int64)};
}

}  // namespace

TensorDataset cifar10(const std::string& folder, Split split) {
  constexpr Edition kEdition{"cifar10", "cifar-10-batches-bin", 1, 10};
  if (split == Split::Test) return read(kEdition, folder, {"test_batch"});
  return read(kEdition, folder,
              {"data_batch_1", "data_batch_2", "data_batch_3", "data_batch_4", "data_batch_5"});
}

TensorDataset cifar100(const std::string& folder, Split split) {
  return read({"cifar100", "cifar-100-binary", 2, 100}, folder, {split == Split::Train ? "train" : "test"});
}

}  // namespace gradus::data
