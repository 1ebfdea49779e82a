#include <gradus/kernels/cpu/blocks.h>
#include <gradus/kernels/cpu/gemm/inner_products.h>

GRADUS_SIMD_BEGIN
namespace {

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

template <class T>
void share_inner_products(const Product<T>& first, const Batch& batch, bool is_transposed) {
  constexpr int64_t kRows = kInnerProductRows;
  const int64_t rows = (is_transposed ? first.c.cols : first.c.rows).size();
  const int64_t bands = ceil_div(rows, kRows);
  parallel_for(batch.count() * bands, kRows * first.a.cols.size() / 2, [&](int64_t begin, int64_t end) {
    for (int64_t member = begin / bands; member * bands < end; ++member) {
      const Product<T> product = first.shifted(batch(member));
      const int64_t top = std::max<int64_t>(begin - member * bands, 0) * kRows;
      const int64_t bottom = std::min((end - member * bands) * kRows, rows);
      by_inner_products(is_transposed ? product.transposed() : product, {top, bottom - top}, is_transposed);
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
  const Product<T> product{first_matrix<const T>(a, a.data<T>()), first_matrix<const T>(b, b.data<T>()),
                           first_matrix(out, out.data<T>()), bias.data<T>()};
  const Batch batch(a, b, out);
  if constexpr (std::is_integral_v<T>) {
    multiply_integers(product, batch);
  } else if (suits_inner_products(product) && product.a.rows.size() >= product.b.cols.size()) {
    share_inner_products(product, batch, false);
  } else if (suits_inner_products(product.transposed())) {
    share_inner_products(product, batch, true);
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
