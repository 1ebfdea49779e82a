// Copies of a block between dtypes. Only dense rows are converted; any others pass through a buffer.
#include <gradus/kernels/cpu/blocks.h>
#include <gradus/kernels/cpu/simd/halves.h>

GRADUS_SIMD_BEGIN
namespace {

// Before AVX-512, vectors convert floats only to 32 bits, which nearly all numbers fit.
template <class To, class From>
void cut_to_integers(const From* HWY_RESTRICT from, To* HWY_RESTRICT to, int64_t count) {
  using Real = Widened<From>;
  constexpr int64_t kPiece = 256;
  for (int64_t first = 0; first < count; first += kPiece) {
    const int64_t end = std::min(first + kPiece, count);
    Mask<Real> fits = Vec<Real>(0) == 0;
    for_vectors<Real>(end - first, [&](int64_t i, auto part) GRADUS_INLINE {
      fits = fits && abs(load(from + first + i, part)) < 0x1p31;
    });
    if (fits.all()) {
      for (int64_t i = first; i < end; ++i)
        to[i] = static_cast<To>(static_cast<int32_t>(convert<Real>(from[i])));
    } else {
      for (int64_t i = first; i < end; ++i) to[i] = convert<To>(from[i]);
    }
  }
}

template <class To, class From>
void convert_row(const std::byte* first, std::byte* result, int64_t count) {
  const auto* HWY_RESTRICT const from = reinterpret_cast<const From*>(first);
  auto* HWY_RESTRICT const to = reinterpret_cast<To*>(result);
  if constexpr (std::is_same_v<Widened<From>, float> && std::is_same_v<Widened<To>, float>) {
    for_vectors<float>(count, [&](int64_t i, auto part) GRADUS_INLINE {
      if constexpr (kIsHalf<From>) read_ahead(from + i);  // the wide side is nearly always a buffer
      if constexpr (kIsHalf<To>) write_ahead(to + i, 4096);
      store(load(from + i, part), to + i, part);
    });
  } else if constexpr (std::is_floating_point_v<Widened<From>> && std::is_integral_v<To>) {
    cut_to_integers(from, to, count);
  } else if constexpr (std::is_same_v<From, Bool8> && std::is_floating_point_v<Widened<To>>) {
    // 1 for any byte but 0. Of a comparison GCC would make a branch, which a mask defeats.
    for (int64_t i = 0; i < count; ++i) to[i] = convert<To>((int32_t{from[i].byte} + 255) >> 8);
  } else {
    for (int64_t i = 0; i < count; ++i) to[i] = convert<To>(from[i]);
  }
}

using RowConverter = void (*)(const std::byte*, std::byte*, int64_t);

RowConverter row_converter(DType from, DType to) {
  return with_element_type(to, [&]<class To>(To /*type*/) {
    return with_element_type(from,
                             []<class From>(From /*type*/) -> RowConverter { return convert_row<To, From>; });
  });
}

constexpr int64_t kBuffer = 1024;

// For at most kBuffer elements.
void convert_through_buffers(RowConverter converter, const Block& from, const Block& to, int64_t rows,
                             int64_t cols) {
  alignas(64) std::array<std::array<std::byte, kBuffer * sizeof(double)>, 2> buffers;
  const auto as_one_row = [&](const Block& block, size_t buffer) {
    const bool is_one = block.col_stride == 1 && (rows == 1 || block.row_stride == cols);
    return is_one ? block : Block{buffers[buffer].data(), block.dtype, cols, 1};
  };
  const Block source = as_one_row(from, 0);
  const Block target = as_one_row(to, 1);
  if (source.data != from.data) move_block(from, source, rows, cols);
  converter(source.data, target.data, rows * cols);
  if (target.data != to.data) move_block(target, to, rows, cols);
}

}  // namespace

void convert_block(const Block& from, const Block& to, int64_t rows, int64_t cols) {
  const RowConverter converter = row_converter(from.dtype, to.dtype);
  if (from.col_stride == 1 && to.col_stride == 1 && (rows == 1 || cols >= 64)) {
    for (int64_t row = 0; row < rows; ++row) converter(from.from(row, 0).data, to.from(row, 0).data, cols);
    return;
  }
  const int64_t width = std::min(cols, kBuffer / std::min<int64_t>(rows, 32));
  const int64_t height = kBuffer / width;
  for (int64_t row = 0; row < rows; row += height)
    for (int64_t col = 0; col < cols; col += width)
      convert_through_buffers(converter, from.from(row, col), to.from(row, col), std::min(height, rows - row),
                              std::min(width, cols - col));
}

GRADUS_SIMD_END
