#include <gradus/kernels/cpu/blocks.h>
#include <gradus/kernels/cpu/gemm/gemm.h>

GRADUS_SIMD_BEGIN
namespace {

template <class T>
MatrixView<T> first_matrix(const Array& x) {
  const int64_t last = x.dim() - 1;
  return {x.data<T>(), {x.size(last - 1), x.stride(last - 1)}, {x.size(last), x.stride(last)}};
}

// Walks through the matrices of the three arrays together.
class Batch {
 public:
  Batch(const Array& a, const Array& b, const Array& out) {
    if (out.dim() == 2) return;
    Shape shape = out.shape();
    shape[out.dim() - 2] = shape[out.dim() - 1] = 1;
    loop_.emplace(shape, std::initializer_list<detail::Strides>{out.strides(), a.strides(), b.strides()});
  }

  int64_t count() const { return loop_ ? loop_->count() : 1; }

  BatchOffsets operator()(int64_t index) const {
    if (index == 0) return {};
    const Loop::Offsets offsets = loop_->offsets(index);
    return {.a = offsets[1], .b = offsets[2], .c = offsets[0]};
  }

 private:
  std::optional<Loop> loop_;
};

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

// With few columns, and both factors dense along the sum, nothing is worth packing.
template <class T>
bool suits_inner_products(const Product<T>& product) {
  return product.b.cols.size() <= 3 && product.a.cols.is_dense() && product.b.rows.is_dense() &&
         product.a.cols.size() >= kLanes<T>;
}

template <class T>
void by_inner_products(const Product<T>& product, const Batch& batch, bool is_transposed) {
  constexpr int64_t kRows = 8;
  const auto& a = product.a;
  const auto& b = product.b;
  const auto& c = product.c;
  const int64_t depth = a.cols.size();
  const int64_t bands = ceil_div(a.rows.size(), kRows);
  parallel_for(batch.count() * bands, kRows * depth / 2, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      BatchOffsets shift = batch(task / bands);
      if (is_transposed) std::swap(shift.a, shift.b);
      const int64_t first = task % bands * kRows;
      const int64_t count = std::min(kRows, a.rows.size() - first);
      const T* const rows = a.data + shift.a + first * a.rows.stride();
      for (int64_t j = 0; j < b.cols.size(); ++j) {
        const T* const column = b.data + shift.b + j * b.cols.stride();
        std::array<double, kRows> totals{};
        if (count == kRows) totals = inner_products<T, kRows>(rows, a.rows.stride(), column, depth);
        for (int64_t i = 0; i < count; ++i) {
          double total = count == kRows
                             ? totals.data()[i]
                             : inner_products<T, 1>(rows + i * a.rows.stride(), 0, column, depth)[0];
          if (product.bias != nullptr) total += product.bias[is_transposed ? first + i : j];
          c.data[shift.c + (first + i) * c.rows.stride() + j * c.cols.stride()] = static_cast<T>(total);
        }
      }
    }
  });
}

void multiply_integers(const Product<int64_t>& product, const Batch& batch) {
  const auto& a = product.a;
  const auto& b = product.b;
  const auto& c = product.c;
  const int64_t rows = a.rows.size();
  parallel_for(batch.count() * rows, 4 * a.cols.size() * b.cols.size(), [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const BatchOffsets shift = batch(task / rows);
      const int64_t* const row = a.data + shift.a + task % rows * a.rows.stride();
      for (int64_t j = 0; j < b.cols.size(); ++j) {
        const int64_t* const column = b.data + shift.b + j * b.cols.stride();
        int64_t sum = product.bias != nullptr ? product.bias[j] : 0;
        for (int64_t k = 0; k < a.cols.size(); ++k)
          sum += row[k * a.cols.stride()] * column[k * b.rows.stride()];
        c.data[shift.c + task % rows * c.rows.stride() + j * c.cols.stride()] = sum;
      }
    }
  });
}

template <class T>
void multiply(const Array& a, const Array& b, const Array& bias, const Array& out) {
  const Product<T> product{first_matrix<const T>(a), first_matrix<const T>(b), first_matrix<T>(out),
                           bias.data<T>()};
  const Batch batch(a, b, out);
  if constexpr (std::is_integral_v<T>) {
    multiply_integers(product, batch);
  } else if (suits_inner_products(product) && product.a.rows.size() >= product.b.cols.size()) {
    by_inner_products(product, batch, false);
  } else if (suits_inner_products(product.transposed())) {
    by_inner_products(product.transposed(), batch, true);
  } else {
    gemm(product, batch.count(), batch);
  }
}

}  // namespace

void CpuBackend::matmul(const Array& a, const Array& b, const Array& bias, const Array& out) {
  if (out.numel() == 0) return;
  if (a.numel() == 0) return bias.defined() ? copy(bias.expanded(out.shape()), out) : fill(0, out);
  const DType dtype = compute_type(out.dtype());
  if (dtype != out.dtype()) {
    const Array wide = empty_like(out, dtype);
    matmul(dense(a, a.memory_order(), dtype), dense(b, b.memory_order(), dtype), bias, wide);
    return copy(wide, out);
  }
  with_compute_type(dtype, [&]<class T>(T /*type*/) { multiply<T>(a, b, contiguous(bias, dtype), out); });
}

GRADUS_SIMD_END
