// Substitution with a system to a lane. It rounds as the plain one does, so a system has the same solution in
// any batch.
#include <gradus/kernels/cpu/bands.h>
#include <gradus/kernels/cpu/gemm/matrix_lines.h>
#include <gradus/kernels/factorise/factorise.h>

GRADUS_SIMD_BEGIN
namespace {

constexpr int64_t kMostRows = 12;
constexpr int64_t kMostElements = 160;

// As many matrices as a vector has lanes, in a band's buffer.
template <class T>
struct Matrices {
  Matrices(T* first, const MatrixLines& lines, int64_t pitch)
      : data(first), row_step(lines.row_step * pitch), col_step(lines.col_step * pitch) {}

  T* at(int64_t row, int64_t col) const { return data + row * row_step + col * col_step; }

  T* data;
  int64_t row_step;
  int64_t col_step;
};

template <class T>
HWY_INLINE void substitute(Matrices<const T> a, factorise::Triangle triangle, int64_t size, Vec<T>* x) {
  const auto index = [&](int64_t turn) { return triangle.is_upper ? size - 1 - turn : turn; };
  for (int64_t turn = 0; turn < size; ++turn) {
    const int64_t row = index(turn);
    Vec<T> rest = x[row];
    for (int64_t earlier = 0; earlier < turn; ++earlier)
      rest = rest - load(a.at(row, index(earlier))) * x[index(earlier)];
    x[row] = triangle.has_unit_diagonal ? rest : rest / load(a.at(row, row));
  }
}

// Each lane has an order of its own, so every row is a choice among all.
template <class T>
HWY_INLINE void permute(Matrices<const T> order, bool inverse, int64_t size, Vec<T>* x) {
  std::array<Vec<T>, kMostRows> before;
  for (int64_t row = 0; row < size; ++row) before.data()[row] = x[row];
  for (int64_t row = 0; row < size; ++row) {
    Vec<T> chosen = 0;
    for (int64_t source = 0; source < size; ++source)
      chosen = select(
          load(order.at(inverse ? source : row, 0)) == Vec<T>(static_cast<int>(inverse ? row : source)),
          before.data()[source], chosen);
    x[row] = chosen;
  }
}

struct Operands {
  MatrixLines x, a, b, order;
};

template <class T>
void solve_side_by_side(const Bands& bands, const factorise::System& system, const Operands& lines) {
  const int64_t size = system.a.shape().back();
  const int64_t cols = bands.length(0) / size;
  bands.for_each(1 + size, [&] {
    return [&, results = BandBuffer<T>(bands, 0), factors = BandBuffer<T>(bands, 1),
            sides = BandBuffer<T>(bands, 2), orders = BandBuffer<T>(bands, 3)](const Bands::Band& band) {
      const T* const all_factors = factors.read(band);
      const T* const all_sides = sides.read(band);
      const T* const all_orders = orders.read(band);
      const int64_t pitch = results.pitch;
      std::array<Vec<T>, kMostRows> column;
      Vec<T>* const x = column.data();
      for (int64_t lane = 0; lane < band.width; lane += kLanes<T>) {
        const Matrices a(all_factors + lane, lines.a, pitch), b(all_sides + lane, lines.b, pitch);
        const Matrices result(results.target(band) + lane, lines.x, pitch);
        const auto order = [&] { return Matrices(all_orders + lane, lines.order, pitch); };
        for (int64_t col = 0; col < cols; ++col) {
          for (int64_t row = 0; row < size; ++row) x[row] = load(b.at(row, col));
          if (system.order.defined() && !system.orders_result) permute(order(), false, size, x);
          for (const factorise::Triangle& triangle : system.triangles) substitute(a, triangle, size, x);
          if (system.order.defined() && system.orders_result) permute(order(), true, size, x);
          for (int64_t row = 0; row < size; ++row) store(x[row], result.at(row, col));
        }
      }
      results.commit(band);
    };
  });
}

}  // namespace

bool CpuBackend::try_tiny_systems(const factorise::System& system, const Array& b, const Array& x) {
  const int64_t size = x.shape()[-2];
  if (x.dim() < 3 || size > kMostRows || size * x.shape().back() > kMostElements) return false;
  const Operands lines{MatrixLines(x), dense_lines(system.a), dense_lines(b),
                       system.order.defined() ? dense_lines(system.order) : MatrixLines()};
  const Bands bands({&lines.x.values, &lines.a.values, &lines.b.values, &lines.order.values}, x.dim() - 2,
                    INT64_MAX);
  if (!bands.is_side_by_side()) return false;
  with_float_type(x.dtype(), [&]<class T>(T /*type*/) { solve_side_by_side<T>(bands, system, lines); });
  return true;
}

GRADUS_SIMD_END
