#include <gradus/core/check.h>
#include <gradus/io/elements.h>
#include <gradus/io/npy.h>
#include <gradus/io/npy_header.h>
#include <gradus/kernels/arrays.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

namespace gradus::detail {
namespace {

using Read = FunctionRef<void(void*, size_t)>;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr uint32_t kHeaderLimit = UINT16_MAX;

// The narrow numbers fill the start of the array, so they are widened from its end.
template <class Stored, class Value>
void widen(const Array& values) {
  for (int64_t i = values.numel(); i-- > 0;) {
    Stored stored{};
    std::memcpy(&stored, values.data() + i * int64_t{sizeof(Stored)}, sizeof(Stored));
    values.data<Value>()[i] = stored;
  }
}

struct NumpyType {
  std::string_view code;
  DType dtype;
  void (*widen)(const Array&) = nullptr;

  int64_t stored_size() const { return code.back() - '0'; }
};

// The first of a dtype is the one that is written.
constexpr std::array kTypes{NumpyType{"b1", DType::Bool},
                            NumpyType{"u1", DType::UInt8},
                            NumpyType{"i4", DType::Int32},
                            NumpyType{"i8", DType::Int64},
                            NumpyType{"f2", DType::Float16},
                            NumpyType{"f4", DType::Float32},
                            NumpyType{"f8", DType::Float64},
                            NumpyType{"i1", DType::Int32, widen<int8_t, int32_t>},
                            NumpyType{"i2", DType::Int32, widen<int16_t, int32_t>},
                            NumpyType{"u2", DType::Int32, widen<uint16_t, int32_t>},
                            NumpyType{"u4", DType::Int64, widen<uint32_t, int64_t>}};

const NumpyType& type_of(std::string_view descr) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  GRADUS_CHECK(!code.starts_with('O'), "it holds pickled Python objects, not numbers");
  const auto* type = std::ranges::find(kTypes, code, &NumpyType::code);
  GRADUS_CHECK(type != kTypes.end(), "the dtype '{:.20}' is not supported; convert the array with astype",
               descr);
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
  const auto* type = std::ranges::find(kTypes, dtype, &NumpyType::dtype);
  GRADUS_CHECK(type != kTypes.end(), "NumPy has no {}; convert the tensor to float32, or use safetensors",
               dtype);
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 type->stored_size() == 1 ? '|' : '<', type->code, fmt::join(shape, ", "),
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
  const NumpyType& type = type_of(header.descr);
  const int64_t width = type.stored_size();
  const auto bytes = static_cast<uint64_t>(header.shape.numel() * width);
  GRADUS_CHECK(bytes == size, "{}'{}' {} takes {} bytes, but {} follow the header",
               bytes > size ? "it is truncated: " : "", header.descr, header.shape, bytes, size);

  Dims order = all_dims(header.shape.size());
  if (header.fortran_order) std::ranges::reverse(order);
  Array values = kernels::empty(header.shape, order, type.dtype, Device::cpu());
  read(values.data(), bytes);
  if (header.descr.starts_with('>'))
    for (std::byte* next = values.data(); next != values.data() + bytes; next += width)
      std::reverse(next, next + width);
  if (type.widen != nullptr) type.widen(values);
  return wrap_stored(std::move(values));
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
