#include <gradus/core/internal/check.h>
#include <gradus/io/internal/elements.h>
#include <gradus/io/internal/numpy/npy.h>
#include <gradus/io/internal/numpy/npy_header.h>
#include <gradus/kernels/arrays.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

namespace gradus::detail {
namespace {

using Read = FunctionRef<void(void*, size_t)>;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr uint32_t kHeaderLimit = UINT16_MAX;

const StoredType& type_of(std::string_view descr) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  GRADUS_CHECK(!code.starts_with('O'), "it holds pickled Python objects, not numbers");
  const StoredType* const type = stored_type_coded(code);
  GRADUS_CHECK(type, "the dtype '{:.20}' is not supported; convert the array with astype", descr);
  return *type;
}

// Takes the header's bytes off `left`.
NpyHeader read_header(uint64_t& left, Read read) {
  const auto take = [&](size_t count) {
    GRADUS_CHECK(count <= left, "it is truncated inside its header");
    left -= count;
    std::string bytes(count, '\0');
    read(bytes.data(), count);
    return bytes;
  };
  GRADUS_CHECK(take(kMagic.size()) == kMagic, "it is not a .npy file");
  const std::string version = take(2);
  GRADUS_CHECK(version[0] >= 1 && version[0] <= 3 && version[1] == 0,
               "the .npy version {}.{} is not supported", static_cast<uint8_t>(version[0]),
               static_cast<uint8_t>(version[1]));
  uint32_t length = 0;
  const std::string field = take(version[0] == 1 ? 2 : 4);
  std::memcpy(&length, field.data(), field.size());
  GRADUS_CHECK(length <= kHeaderLimit, "the header has {} bytes, more than the limit of {}", length,
               kHeaderLimit);
  return parse_npy_header(take(length));
}

std::string format_header(DType dtype, const Shape& shape) {
  const StoredType& type = stored_type_of(dtype);
  GRADUS_CHECK(!type.code.empty(), "NumPy has no {}; convert the tensor to float32, or use safetensors",
               dtype);
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 type.size == 1 ? '|' : '<', type.code, fmt::join(shape, ", "),
                                 shape.size() == 1 ? "," : "");
  // Spaces and a line break bring the elements to a multiple of 64 bytes.
  constexpr int64_t kPrefix = 10;
  const int64_t length = round_up(kPrefix + std::ssize(text) + 1, 64) - kPrefix;
  return fmt::format("{}\x01{}{}{}{:{}}\n", kMagic, '\0', static_cast<char>(length),
                     static_cast<char>(length >> 8), text, length - 1);
}

}  // namespace

Tensor read_npy(uint64_t size, Read read) {
  const NpyHeader header = read_header(size, read);
  const StoredType& type = type_of(header.descr);
  const auto bytes = static_cast<uint64_t>(header.shape.numel() * type.size);
  GRADUS_CHECK(bytes == size, "{}'{}' {} takes {} bytes, but {} follow the header",
               bytes > size ? "it is truncated: " : "", header.descr, header.shape, bytes, size);

  Dims order = all_dims(header.shape.size());
  if (header.fortran_order) std::ranges::reverse(order);
  Array values = kernels::empty(header.shape, order, type.dtype, Device::cpu());
  read(values.data(), bytes);
  return wrap_stored(std::move(values), type,
                     header.descr.starts_with('>') ? std::endian::big : std::endian::little);
}

NpyBytes::NpyBytes(const Tensor& tensor) {
  GRADUS_CHECK(tensor.defined(), "the tensor is undefined");
  header_ = format_header(tensor.dtype(), tensor.shape());
  packed_ = packed(tensor);
}

std::string_view NpyBytes::elements() const {
  return {array_of(packed_).data<char>(), bytes_of(array_of(packed_)).size()};
}

}  // namespace gradus::detail
