// An IDX file is two zero bytes, a byte for the type, a byte for the rank, the sizes in 4 bytes
// each, and then the elements in row-major order. All numbers are big-endian.
#include <gradus/io/internal/file.h>
#include <gradus/io/internal/signature.h>
#include <gradus/io/io.h>
#include <gradus/kernels/arrays.h>

#include <zlib.h>

#include <algorithm>
#include <bit>

namespace gradus::io {
namespace {

using detail::Array;

// zlib passes a file that is not gzipped through as it is.
class GzipFile {
 public:
  explicit GzipFile(const std::string& path) {
    GRADUS_CHECK(detail::regular_file_size(path) > 0, "it is empty");
    detail::signature_of(path);  // explains a pickle or a pointer
    file_.reset(gzopen(path.c_str(), "rbe"));
    GRADUS_CHECK(file_, "cannot open it: {}", std::generic_category().message(errno));
  }

  // Reads fewer than `bytes` only at the end of the file.
  int64_t read(void* destination, int64_t bytes) {
    const int count = gzread(file_.get(), destination, static_cast<unsigned>(bytes));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    GRADUS_CHECK(status != Z_BUF_ERROR, "it is truncated: the gzip stream breaks off after {} bytes",
                 gzoffset(file_.get()));
    GRADUS_CHECK(status != Z_DATA_ERROR, "its gzip stream is corrupt");
    GRADUS_CHECK(status == Z_OK, "cannot read it: {}", std::generic_category().message(errno));
    return count;
  }

 private:
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_{nullptr, &gzclose};
};

template <class T>
T from_big_endian(const uint8_t* source) {
  std::array<uint8_t, sizeof(T)> bytes;
  std::reverse_copy(source, source + sizeof(T), bytes.begin());
  return std::bit_cast<T>(bytes);
}

std::array<uint8_t, 4> read_header_word(GzipFile& file) {
  std::array<uint8_t, 4> word{};
  GRADUS_CHECK(file.read(word.data(), 4) == 4, "it is truncated inside its header");
  return word;
}

// A gzipped file's length is unknown, so memory is taken only as the bytes really arrive.
std::vector<Array> read_pieces(GzipFile& file, const Shape& shape, int64_t bytes) {
  constexpr int64_t kPieceBytes = int64_t{1} << 20;
  std::vector<Array> pieces;
  for (int64_t done = 0; done < bytes; done += kPieceBytes) {
    const int64_t wanted = std::min(kPieceBytes, bytes - done);
    pieces.push_back(kernels::empty({wanted}, DType::UInt8, Device::cpu()));
    const int64_t count = file.read(pieces.back().data(), wanted);
    GRADUS_CHECK(count == wanted, "it is truncated: the shape {} takes {} bytes, but only {} follow", shape,
                 bytes, done + count);
  }
  uint8_t extra = 0;  // reaching the end also makes zlib verify the checksum
  GRADUS_CHECK(file.read(&extra, 1) == 0, "it goes on past the {} bytes that the shape {} takes", bytes,
               shape);
  return pieces;
}

template <class Stored, class Value = Stored>
Tensor read_elements(GzipFile& file, const Shape& shape) {
  constexpr auto kWidth = static_cast<int64_t>(sizeof(Stored));
  const std::vector<Array> pieces = read_pieces(file, shape, shape.numel() * kWidth);
  Array values = kernels::empty(shape, detail::dtype_of<Value>(), Device::cpu());
  auto* next = values.data<Value>();
  for (const Array& piece : pieces) {
    const auto* source = piece.data<uint8_t>();
    for (const uint8_t* end = source + piece.numel(); source != end; source += kWidth)
      *next++ = static_cast<Value>(from_big_endian<Stored>(source));
  }
  return detail::wrap(std::move(values));
}

Tensor read_idx(const std::string& path) {
  GzipFile file(path);
  const auto [first, second, type, rank] = read_header_word(file);
  GRADUS_CHECK(first == 0 && second == 0, "it is not an IDX file: it starts with {:02x} {:02x}, not 00 00",
               first, second);
  GRADUS_CHECK(rank <= Shape::kMaxDims, "{} dimensions are more than the limit of {}", rank, Shape::kMaxDims);
  Shape shape;
  while (shape.size() < rank) shape.push_back(from_big_endian<uint32_t>(read_header_word(file).data()));
  switch (type) {
    case 0x08:
      return read_elements<uint8_t>(file, shape);
    case 0x09:
      return read_elements<int8_t, int32_t>(file, shape);
    case 0x0B:
      return read_elements<int16_t, int32_t>(file, shape);
    case 0x0C:
      return read_elements<int32_t>(file, shape);
    case 0x0D:
      return read_elements<float>(file, shape);
    case 0x0E:
      return read_elements<double>(file, shape);
    default:
      detail::fail("it is not an IDX file: {:#04x} is none of that format's types", type);
  }
}

}  // namespace

Tensor load_idx(const std::string& path) {
  return detail::naming_file("load_idx", path, [&] { return read_idx(path); });
}

}  // namespace gradus::io
