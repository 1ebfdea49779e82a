#include <gradus/kernels/cpu/gemm/micro_kernel.h>

GRADUS_SIMD_BEGIN
namespace {

// `last` is the part of the last vector that belongs to C.
template <class T, size_t kRows, size_t kVectors, class Part>
HWY_INLINE void multiply_tile(const BlockProduct<T>& product, const std::array<const T*, kRows>& a,
                              const T* b, const int64_t* c_rows, int64_t col, Part last) {
  std::array<std::array<Vec<T>, kVectors>, kRows> sums;
  GRADUS_UNROLL
  for (size_t i = 0; i < kRows; ++i) {
    GRADUS_UNROLL
    for (size_t v = 0; v < kVectors; ++v) sums[i][v] = 0;
    __builtin_prefetch(product.c + c_rows[i] + col, 1);
  }

  const int64_t b_stride = product.b.row_stride;
  const int64_t* const end = product.a_steps + product.depth;
#pragma GCC unroll 2
  for (const int64_t* step = product.a_steps; step != end; ++step, b += b_stride) {
    std::array<Vec<T>, kVectors> row;
    GRADUS_UNROLL
    for (size_t v = 0; v < kVectors; ++v) row[v] = load(b + v * kLanes<T>);
    GRADUS_UNROLL
    for (size_t i = 0; i < kRows; ++i) {
      const Vec<T> factor = a[i][*step];
      GRADUS_UNROLL
      for (size_t v = 0; v < kVectors; ++v) sums[i][v] = fma(factor, row[v], sums[i][v]);
    }
  }

  T* const c = product.c + col;
  const T* const bias = product.bias != nullptr ? product.bias + col : nullptr;
  const bool accumulates = product.accumulates;
  GRADUS_UNROLL
  for (size_t i = 0; i < kRows; ++i) {
    T* const out = c + c_rows[i];
    const T* const addend = accumulates ? out : bias;
    const auto finish = [&](size_t v, auto part) GRADUS_INLINE {
      const size_t j = v * kLanes<T>;
      store(addend != nullptr ? sums[i][v] + load(addend + j, part) : sums[i][v], out + j, part);
    };
    GRADUS_UNROLL
    for (size_t v = 0; v + 1 < kVectors; ++v) finish(v, Whole{});
    finish(kVectors - 1, last);
  }
}

// The last panel, of at most kVectors vectors.
template <class T, size_t kRows, size_t kVectors>
HWY_INLINE void multiply_edge(const BlockProduct<T>& product, const std::array<const T*, kRows>& a,
                              const T* b, const int64_t* c_rows, int64_t col) {
  const int64_t last = product.cols - col - static_cast<int64_t>(kVectors - 1) * kLanes<T>;
  if constexpr (kVectors > 1) {
    if (last <= 0) return multiply_edge<T, kRows, kVectors - 1>(product, a, b, c_rows, col);
  }
  multiply_tile<T, kRows, kVectors>(product, a, b, c_rows, col, last);
}

// A strip of A stays in the first-level cache while the panels of B stream past it.
template <class T, size_t kRows>
HWY_NOINLINE void multiply_strip(const BlockProduct<T>& product, int64_t first_row) {
  if constexpr (kRows > 1) {
    if (product.rows - first_row < static_cast<int64_t>(kRows))
      return multiply_strip<T, kRows - 1>(product, first_row);
  }
  std::array<const T*, kRows> a;
  GRADUS_UNROLL
  for (size_t i = 0; i < kRows; ++i) a[i] = product.a + (product.a_rows + first_row)[i];
  const int64_t* const c_rows = product.c_rows + first_row;
  const T* b = product.b.data;
  int64_t col = 0;
  for (; col + kPanelWidth<T> <= product.cols; col += kPanelWidth<T>, b += product.b.panel_stride)
    multiply_tile<T, kRows, kTileVectors>(product, a, b, c_rows, col, Whole{});
  if (col < product.cols) multiply_edge<T, kRows, kTileVectors>(product, a, b, c_rows, col);
}

}  // namespace

template <class T>
void multiply_block(const BlockProduct<T>& product) {
  constexpr int64_t kShortStrip = 4;  // fewer rows than this leave the multipliers idle
  for (int64_t row = 0; row < product.rows;) {
    const int64_t left = product.rows - row;
    if (left > kTileRows && left <= 2 * kShortStrip) {
      multiply_strip<T, kShortStrip>(product, std::exchange(row, row + kShortStrip));
    } else {
      multiply_strip<T, kTileRows>(product, std::exchange(row, row + kTileRows));
    }
  }
}

template void multiply_block(const BlockProduct<float>&);
template void multiply_block(const BlockProduct<double>&);

GRADUS_SIMD_END
