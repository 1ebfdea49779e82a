#include <gradus/kernels/factorise/blocks.h>

namespace gradus::kernels::factorise {
namespace {

constexpr int64_t kMostPlainRows = 16;
constexpr int64_t kColumnsOfAJob = 128;

template <class T>
void substitute_plainly(Strided<T> a, Triangle triangle, Strided<T> x, int64_t first, int64_t count) {
  const auto index = [&](int64_t turn) { return triangle.is_upper ? a.rows - 1 - turn : turn; };
  for (int64_t turn = 0; turn < a.rows; ++turn) {
    const int64_t row = index(turn);
    T* __restrict const unknowns = &x(row, first);
    for (int64_t earlier = 0; earlier < turn; ++earlier) {
      const T factor = a(row, index(earlier));
      const T* const known = &x(index(earlier), first);
      for (int64_t col = 0; col < count; ++col) unknowns[col] -= factor * known[col];
    }
    if (triangle.has_unit_diagonal) continue;
    const T pivot = a(row, row);
    for (int64_t col = 0; col < count; ++col) unknowns[col] /= pivot;
  }
}

void substitute_each(const Array& a, Triangle triangle, const Array& x) {
  with_real_type(a, [&]<class T>() {
    const Stack<T> triangles(a), unknowns(x);
    const int64_t cols = unknowns.cols();
    const int64_t jobs = detail::ceil_div(cols, kColumnsOfAJob);
    const int64_t cost = 16 + triangles.rows() * triangles.rows() * std::min(cols, kColumnsOfAJob);
    detail::parallel_for(triangles.count() * jobs, cost, [&](int64_t begin, int64_t end) {
      for (int64_t job = begin; job < end; ++job) {
        const int64_t i = jobs == 1 ? job : job / jobs;
        const int64_t first = (job - i * jobs) * kColumnsOfAJob;
        if (cols == 1) {  // which is then known when compiling
          substitute_plainly(triangles[i], triangle, unknowns[i], 0, 1);
        } else {
          substitute_plainly(triangles[i], triangle, unknowns[i], first,
                             std::min(kColumnsOfAJob, cols - first));
        }
      }
    });
  });
}

// Puts half of each column's sum of squares on a diagonal. A product would lose the small squares beside a
// mirror's 1, and the reflection would not keep lengths.
template <class T>
void put_half_squares(const Array& mirrors, const Array& squares) {
  const Stack<T> given(mirrors), targets(squares);
  given.share_out([&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const Strided<T> v = given[i];
      std::array<double, kReflectionsTogether> sums{};
      for (int64_t row = v.rows; row-- > 0;)
        for (int64_t k = 0; k < v.cols; ++k) sums.data()[k] += double{v(row, k)} * v(row, k);
      for (int64_t k = 0; k < v.cols; ++k)
        targets[i](k, k) = static_cast<T>(std::max(sums.data()[k], 1.0) / 2);
    }
  });
}

}  // namespace

Array matrices_like(const Array& model, int64_t rows, int64_t cols) {
  Shape shape = model.shape();
  shape[shape.size() - 2] = rows;
  shape[shape.size() - 1] = cols;
  return empty(shape, model.dtype(), model.device());
}

Array product(const Array& a, const Array& b) {
  Array out = matrices_like(a, rows_of(a), cols_of(b));
  backend(a).matmul(a, b, {}, out);
  return out;
}

void subtract_product(const Array& a, const Array& b, const Array& x) {
  map(Formula::Sub, {x, product(a, b)}, x);
}

void substitute(const Array& a, Triangle triangle, const Array& x) {
  const int64_t size = rows_of(a);
  if (size <= kMostPlainRows) return substitute_each(a, triangle, x);

  const int64_t rows = a.dim() - 2;
  const int64_t cut = middle(0, size, kMostPlainRows);
  const auto half = [&](const Array& whole, int64_t dim, bool is_early) {
    return is_early == triangle.is_upper ? whole.sliced(dim, cut, size - cut) : whole.sliced(dim, 0, cut);
  };
  const Array known = half(x, rows, true);
  const Array rest = half(x, rows, false);
  substitute(half(half(a, rows, true), rows + 1, true), triangle, known);
  subtract_product(half(half(a, rows, false), rows + 1, true), known, rest);
  substitute(half(half(a, rows, false), rows + 1, false), triangle, rest);
}

// Together the reflections are 1 - V T⁻¹ Vᵀ, where T is a triangle of Vᵀ V with half its diagonal: Joffrain
// and others (2006).
void reflect(const Array& mirrors, bool is_last_first, const Array& x) {
  const Array overlaps = product(transposed(mirrors), mirrors);
  with_real_type(x, [&]<class T>() { put_half_squares<T>(mirrors, overlaps); });
  const Array depths = product(transposed(mirrors), x);
  substitute(overlaps, {is_last_first}, depths);
  subtract_product(mirrors, depths, x);
}

void reflect_back(const Array& mirrors, const Array& x, bool is_identity) {
  const int64_t rows = rows_of(x);
  for (int64_t end = cols_of(mirrors); end > 0; end -= kReflectionsTogether) {
    const int64_t first = std::max(end - kReflectionsTogether, int64_t{0});
    reflect(block(mirrors, first, rows, first, end), true,
            block(x, first, rows, is_identity ? first : 0, cols_of(x)));
  }
}

}  // namespace gradus::kernels::factorise
