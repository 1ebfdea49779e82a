#include <gradus/kernels/cpu/bands.h>
#include <gradus/kernels/cpu/gemm/matrix_lines.h>
#include <gradus/kernels/cpu/gemm/tiny_products.h>

GRADUS_SIMD_BEGIN
namespace {

constexpr int64_t kMostElements = 160;
constexpr int64_t kFewestProducts = 16;

template <class T>
void multiply_side_by_side(const Bands& bands, const MatrixLines& a, const MatrixLines& b,
                           const MatrixLines& c, const Shape& sizes) {
  bands.for_each(1 + sizes[2] / 2, [&] {
    return [&, products = BandBuffer<T>(bands, 0), lefts = BandBuffer<T>(bands, 1),
            rights = BandBuffer<T>(bands, 2)](const Bands::Band& band) {
      const T* const left = lefts.read(band);
      const T* const right = rights.read(band);
      const int64_t pitch = products.pitch;
      const int64_t depth = sizes[2];
      const int64_t left_step = a.col_step * pitch;
      const int64_t right_step = b.row_step * pitch;
      for (int64_t i = 0; i < sizes[0]; ++i) {
        for (int64_t j = 0; j < sizes[1]; ++j) {
          const T* const row = left + i * a.row_step * pitch;
          const T* const col = right + j * b.col_step * pitch;
          T* const out = products.target(band) + (i * c.row_step + j * c.col_step) * pitch;
          for (int64_t lane = 0; lane < pitch; lane += kLanes<T>) {
            Vec<T> sum = 0;
            for (int64_t k = 0; k < depth; ++k)
              sum = fma(load(row + k * left_step + lane), load(col + k * right_step + lane), sum);
            store(sum, out + lane);
          }
        }
      }
      products.commit(band);
    };
  });
}

}  // namespace

bool try_tiny_products(const Array& a, const Array& b, const Array& out) {
  const int64_t last = out.dim() - 1;
  const Shape sizes{out.size(last - 1), out.size(last), a.size(last)};
  if (std::max({sizes[0] * sizes[1], sizes[0] * sizes[2], sizes[1] * sizes[2]}) > kMostElements ||
      out.numel() < kFewestProducts * sizes[0] * sizes[1])
    return false;
  const MatrixLines left = dense_lines(a);
  const MatrixLines right = dense_lines(b);
  const MatrixLines result(out);
  if (!result.values.defined()) return false;
  const Bands bands({&result.values, &left.values, &right.values}, last - 1, INT64_MAX);
  if (!bands.is_side_by_side()) return false;
  with_compute_type(
      out.dtype(), [&]<class T>(T /*type*/) { multiply_side_by_side<T>(bands, left, right, result, sizes); });
  return true;
}

GRADUS_SIMD_END
