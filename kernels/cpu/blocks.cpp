#include <gradus/kernels/cpu/blocks.h>

GRADUS_SIMD_BEGIN
namespace {

// Converts the whole vectors of a dense row between float16 and float32, for which compilers do not
// find the processor's instructions. Returns how many elements that was.
template <class To, class From>
int64_t convert_vectors([[maybe_unused]] const From* from, [[maybe_unused]] To* to,
                        [[maybe_unused]] int64_t count) {
  int64_t done = 0;
#if HWY_TARGET != HWY_SCALAR  // whose float16 knows no infinity
  [[maybe_unused]] constexpr hn::Rebind<hwy::float16_t, hn::ScalableTag<float>> kHalves;
  if constexpr (std::is_same_v<From, Float16> && std::is_same_v<To, float>) {
    const auto* const halves = reinterpret_cast<const hwy::float16_t*>(from);
    for (; done + kLanes<float> <= count; done += kLanes<float>)
      store<float>(hn::PromoteTo(kTag<float>, hn::LoadU(kHalves, halves + done)), to + done);
  } else if constexpr (std::is_same_v<From, float> && std::is_same_v<To, Float16>) {
    auto* const halves = reinterpret_cast<hwy::float16_t*>(to);
    for (; done + kLanes<float> <= count; done += kLanes<float>)
      hn::StoreU(hn::DemoteTo(kHalves, load(from + done).native), kHalves, halves + done);
  }
#endif
  return done;
}

template <class To, class From>
void convert_block(const Block& from, const Block& to, int64_t rows, int64_t cols) {
  const int64_t from_step = from.col_stride;
  const int64_t to_step = to.col_stride;
  for (int64_t row = 0; row < rows; ++row) {
    const From* HWY_RESTRICT source = reinterpret_cast<const From*>(from.data) + row * from.row_stride;
    To* HWY_RESTRICT target = reinterpret_cast<To*>(to.data) + row * to.row_stride;
    if (to_step == 1 && from_step == 1) {
      for (int64_t i = convert_vectors(source, target, cols); i < cols; ++i)
        target[i] = convert<To>(source[i]);
    } else if (std::is_same_v<To, From> && to_step == 1 && from_step == 0) {
      std::fill_n(target, cols, convert<To>(*source));
    } else {
      for (int64_t i = 0; i < cols; ++i, source += from_step, target += to_step)
        *target = convert<To>(*source);
    }
  }
}

#if HWY_TARGET != HWY_SCALAR
// Four floats from every fourth row, one such row to each 128 bits of the vector.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_quads(Tag tag, const float* from, int64_t stride) {
  if constexpr (hn::MaxLanes(tag) == 4) {
    return hn::LoadU(tag, from);
  } else {
    const hn::Half<Tag> half;
    const auto rows_in_half = static_cast<int64_t>(hn::MaxLanes(half));
    return hn::Combine(tag, load_quads(half, from + rows_in_half * stride, stride),
                       load_quads(half, from, stride));
  }
}

// kLanes rows by 4 columns. The loads cross the vector's 128-bit blocks, so no shuffle has to.
HWY_INLINE void transpose_strip(const float* from, int64_t from_stride, float* to, int64_t to_stride) {
  constexpr auto kFloats = kTag<float>;
  const auto row0 = load_quads(kFloats, from, from_stride);
  const auto row1 = load_quads(kFloats, from + from_stride, from_stride);
  const auto row2 = load_quads(kFloats, from + 2 * from_stride, from_stride);
  const auto row3 = load_quads(kFloats, from + 3 * from_stride, from_stride);
  const auto even_low = hn::InterleaveLower(kFloats, row0, row2);
  const auto even_high = hn::InterleaveUpper(kFloats, row0, row2);
  const auto odd_low = hn::InterleaveLower(kFloats, row1, row3);
  const auto odd_high = hn::InterleaveUpper(kFloats, row1, row3);
  hn::StoreU(hn::InterleaveLower(kFloats, even_low, odd_low), kFloats, to);
  hn::StoreU(hn::InterleaveUpper(kFloats, even_low, odd_low), kFloats, to + to_stride);
  hn::StoreU(hn::InterleaveLower(kFloats, even_high, odd_high), kFloats, to + 2 * to_stride);
  hn::StoreU(hn::InterleaveUpper(kFloats, even_high, odd_high), kFloats, to + 3 * to_stride);
}

// Returns whether it could. A last strip overlaps the one before it, so there is no remainder.
bool transpose_floats(const std::byte* from, int64_t from_stride, std::byte* to, int64_t to_stride,
                      int64_t rows, int64_t cols) {
  if (rows < kLanes<float> || cols < 4) return false;
  for (int64_t i = 0; i < rows; i += kLanes<float>) {
    const int64_t row = std::min(i, rows - kLanes<float>);
    for (int64_t j = 0; j < cols; j += 4) {
      const int64_t col = std::min(j, cols - 4);
      transpose_strip(reinterpret_cast<const float*>(from) + row * from_stride + col, from_stride,
                      reinterpret_cast<float*>(to) + col * to_stride + row, to_stride);
    }
  }
  return true;
}
#endif

}  // namespace

void copy_block(const Block& from, const Block& to, int64_t rows, int64_t cols) {
#if HWY_TARGET != HWY_SCALAR
  if (from.dtype == DType::Float32 && to.dtype == DType::Float32) {
    if (from.col_stride == 1 && to.row_stride == 1 &&
        transpose_floats(from.data, from.row_stride, to.data, to.col_stride, rows, cols))
      return;
    if (from.row_stride == 1 && to.col_stride == 1 &&
        transpose_floats(from.data, from.col_stride, to.data, to.row_stride, cols, rows))
      return;
  }
#endif
  using Converter = void (*)(const Block&, const Block&, int64_t, int64_t);
  const Converter converter = with_element_type(to.dtype, [&]<class To>(To /*type*/) {
    return with_element_type(from.dtype,
                             []<class From>(From /*type*/) -> Converter { return convert_block<To, From>; });
  });
  if (cols >= 4 || cols >= rows) return converter(from, to, rows, cols);
  // The longer side makes the better inner loop.
  converter({from.data, from.dtype, from.col_stride, from.row_stride},
            {to.data, to.dtype, to.col_stride, to.row_stride}, cols, rows);
}

Tiling::Tiling(const Shape& shape, std::span<const detail::Strides> strides) : loop_(shape, strides) {
  constexpr int64_t kSide = 32;
  auto& levels = loop_.levels;
  // An array that crosses the innermost level is read in squares, along the level where it is dense.
  bool is_crossed = false;
  for (size_t array = 1; array < Loop::kMaxArrays && !is_crossed; ++array) {
    for (size_t level = 1; level < loop_.depth && !is_crossed; ++level) {
      is_crossed = levels[0].stride[array] > 1 && levels[level].stride[array] == 1;
      if (is_crossed) std::swap(levels[1], levels[level]);
    }
  }
  if (!is_crossed) return;
  cols_ = std::min(levels[0].size, kMaxElements / std::min(levels[1].size, kSide));
  rows_ = std::min(levels[1].size, kMaxElements / cols_);
  across_ = ceil_div(levels[0].size, cols_);
  down_ = ceil_div(levels[1].size, rows_);
}

Tiling::Tile Tiling::square(int64_t index) const {
  const auto& levels = loop_.levels;
  const int64_t col = index % across_ * cols_;
  const int64_t row = index / across_ % down_ * rows_;
  Tile tile{std::min(rows_, levels[1].size - row), std::min(cols_, levels[0].size - col),
            loop_.offsets(index / across_ / down_, 2)};
  for (size_t array = 0; array < Loop::kMaxArrays; ++array)
    tile.offsets[array] += row * levels[1].stride[array] + col * levels[0].stride[array];
  return tile;
}

Tiling::Tile Tiling::band(int64_t first, int64_t limit) const {
  const int64_t width = along_rows().size;
  const int64_t height = down_columns().size;
  const int64_t row = first / width;
  const int64_t col = first % width;
  Tile tile{1, std::min(width - col, limit), loop_.offsets(row, 1)};
  if (tile.cols == width) tile.rows = std::min(limit / width, height - (row < height ? row : row % height));
  for (size_t array = 0; array < Loop::kMaxArrays; ++array)
    tile.offsets[array] += col * along_rows().stride[array];
  return tile;
}

GRADUS_SIMD_END
