#include <gradus/kernels/cpu/gemm/inner_products.h>

GRADUS_SIMD_BEGIN
namespace {

// Inner products of kRows dense rows with one dense vector.
template <class T, size_t kRows>
HWY_INLINE std::array<double, kRows> inner_products(const T* rows, int64_t stride, const T* vector,
                                                    int64_t depth) {
  constexpr int64_t kRun = 256 * kLanes<T>;
  std::array<double, kRows> totals{};
  for (int64_t first = 0; first < depth; first += kRun) {
    std::array<Vec<T>, kRows> sums;
    sums.fill(0);
    for_vectors<T>(std::min(kRun, depth - first), [&](int64_t k, auto part) GRADUS_INLINE {
      const Vec<T> factor = load(vector + first + k, part);
      const T* row = rows + first + k;
      GRADUS_UNROLL
      for (Vec<T>& sum : sums) sum = fma(load(std::exchange(row, row + stride), part), factor, sum);
    });
    for (size_t i = 0; i < kRows; ++i) totals[i] += sum_of_lanes(sums[i]);
  }
  return totals;
}

}  // namespace

template <class T>
void by_inner_products(const Product<T>& product, Range rows, bool bias_by_rows) {
  constexpr int64_t kRows = kInnerProductRows;
  const auto& [a, b, c, bias] = product;
  const int64_t depth = a.cols.size();
  for (int64_t first = rows.first; first < rows.first + rows.count; first += kRows) {
    const int64_t count = std::min(kRows, rows.first + rows.count - first);
    const T* const band = a.data + first * a.rows.stride();
    for (int64_t j = 0; j < b.cols.size(); ++j) {
      const T* const column = b.data + j * b.cols.stride();
      std::array<double, kRows> totals{};
      if (count == kRows) totals = inner_products<T, kRows>(band, a.rows.stride(), column, depth);
      for (int64_t i = 0; i < count; ++i) {
        double total = count == kRows ? totals.data()[i]
                                      : inner_products<T, 1>(band + i * a.rows.stride(), 0, column, depth)[0];
        if (bias != nullptr) total += bias[bias_by_rows ? first + i : j];
        c.data[(first + i) * c.rows.stride() + j * c.cols.stride()] = static_cast<T>(total);
      }
    }
  }
}

template void by_inner_products(const Product<float>&, Range, bool);
template void by_inner_products(const Product<double>&, Range, bool);

GRADUS_SIMD_END
