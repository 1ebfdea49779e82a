// Chooses a file's format: by its content to read it, and by its name to write it.
#include <gradus/io/internal/file.h>
#include <gradus/io/internal/file_names.h>
#include <gradus/io/internal/numpy/npy.h>
#include <gradus/io/internal/numpy/npz.h>
#include <gradus/io/internal/safetensors/safetensors.h>
#include <gradus/io/internal/signature.h>
#include <gradus/io/internal/text.h>

namespace gradus::io {
namespace {

using detail::Signature;

Tensor read_npy_file(const std::string& path) {
  detail::InputFile file(path);
  return detail::read_npy(file.size(),
                          [&](void* destination, size_t bytes) { file.read(destination, bytes); });
}

void write_npy_file(const TensorMap& tensors, const std::string& path) {
  GRADUS_CHECK(tensors.size() == 1, "a .npy file holds one tensor, not {}; use .npz", tensors.size());
  const detail::NpyBytes bytes(tensors.begin()->second);
  detail::OutputFile file(path);
  for (const std::string_view part : {bytes.header(), bytes.elements()}) file.write(part.data(), part.size());
  file.commit();
}

}  // namespace

TensorMap load(const std::string& path) {
  return detail::naming_file("load", path, [&]() -> TensorMap {
    const Signature signature = detail::signature_of(path);
    if (signature == Signature::Npy) return {{"arr_0", read_npy_file(path)}};
    return signature == Signature::Zip ? detail::read_npz(path) : detail::read_safetensors(path);
  });
}

Tensor load_tensor(const std::string& path) {
  const TensorMap tensors = load(path);
  GRADUS_CHECK(tensors.size() == 1, "load_tensor: '{}': it holds {} tensors; use load", path, tensors.size());
  return tensors.begin()->second;
}

Metadata load_metadata(const std::string& path) {
  return detail::naming_file("load_metadata", path, [&] {
    const Signature signature = detail::signature_of(path);
    const bool is_numpy = signature == Signature::Npy || signature == Signature::Zip;
    return is_numpy ? Metadata{} : detail::read_safetensors_metadata(path);
  });
}

void save(const TensorMap& tensors, const std::string& path, const SaveOptions& options) {
  const bool is_npy = detail::has_extension(path, ".npy");
  const bool is_npz = detail::has_extension(path, ".npz");
  if (!is_npy && !is_npz) detail::check_safetensors_name("save", path);
  detail::naming_file("save", path, [&] {
    GRADUS_CHECK(options.metadata.empty() || !(is_npy || is_npz), "only safetensors can hold metadata");
    GRADUS_CHECK(!options.compress || is_npz, "only .npz can be compressed");
    if (is_npy) return write_npy_file(tensors, path);
    if (is_npz) return detail::write_npz(tensors, options.compress, path);
    detail::write_safetensors(tensors, options.metadata, path);
  });
}

}  // namespace gradus::io
