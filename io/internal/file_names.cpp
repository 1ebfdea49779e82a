#include <gradus/core/internal/check.h>
#include <gradus/io/internal/file_names.h>
#include <gradus/io/internal/signature.h>
#include <gradus/io/internal/text.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace gradus::detail {
namespace {

struct Promise {
  std::string_view what;
  std::string_view endings;
};

constexpr Promise kDecodedImage{"an image",
                                "jpg|jpeg|jpe|jfif|mpo|png|apng|webp|tif|tiff|bmp|gif|pbm|pgm|ppm|pnm"};
constexpr Promise kOtherImage{
    "an image",
    "heic|heif|avif|jxl|jp2|j2k|pam|pfm|tga|pcx|psd|exr|qoi|svg|dcm|dng|cr2|cr3|nef|arw|orf|raf|rw2"};

constexpr std::array kPromises{
    kDecodedImage,
    kOtherImage,
    Promise{"a NumPy file", "npy|npz"},
    Promise{"a PyTorch file", "pt|pth|pt2|pte|ptl|torchscript"},
    Promise{"a Python pickle", "pkl|pickle|joblib|dill"},
    Promise{"an ONNX model", "onnx|ort"},
    Promise{"an HDF5 file", "h5|hdf5|hdf"},
    Promise{"another framework's model",
            "gguf|ggml|keras|pb|pbtxt|tflite|mlmodel|mlpackage|caffemodel|engine|trt|pdparams|msgpack"},
    Promise{"another program's data",
            "mat|nc|nii|fits|zarr|parquet|arrow|feather|avro|tfrecord|rds|rdata|jld2|sqlite|db|idx"},
    Promise{"a table", "csv|tsv|xls|xlsx|ods"},
    Promise{"a document", "txt|json|jsonl|yaml|yml|toml|xml|html|md|pdf"},
    Promise{"a recording", "wav|flac|mp3|ogg|mp4|avi|mov|mkv"},
    Promise{"an archive", "zip|tar|gz|tgz|bz2|xz|zst|lz4|7z"}};

bool makes(const std::filesystem::path& path, const Promise& promise) {
  const std::string name = caseless_form(path.filename().native());
  const size_t dot = name.rfind('.');
  return dot != std::string::npos && is_among(name.substr(dot + 1), promise.endings);
}

}  // namespace

bool has_decoded_image_name(const std::string& path) { return makes(path, kDecodedImage); }

bool has_image_name(const std::string& path) {
  return makes(path, kDecodedImage) || makes(path, kOtherImage);
}

void check_safetensors_name(const char* op, const std::string& path) {
  const auto* const promise =
      std::ranges::find_if(kPromises, [&](const Promise& one) { return makes(path, one); });
  if (promise == kPromises.end()) return;
  std::error_code error;
  GRADUS_CHECK(std::filesystem::is_regular_file(path, error) && is_safetensors(first_bytes(path)),
               "{}: '{}' has the name of {}, but would hold safetensors; end the name in .safetensors", op,
               path, promise->what);
}

}  // namespace gradus::detail
