#include <gradus/kernels/factorise/blocks.h>

#include <bit>

namespace gradus::kernels::factorise {
namespace {

// A few columns of a tiny right side, which stay in registers. A `Row` is a number or a vector of them.
template <class T, int N, class Row>
class Columns {
 public:
  static constexpr int64_t kCount = sizeof(Row) / sizeof(T);

  // Spare lanes repeat the last column, and so need no branch.
  Columns(int64_t first, int64_t end) : first_(first), last_(end - 1) {}

  void read(Strided<T> b, Strided<int64_t> order) {
    for (int64_t row = 0; row < N; ++row) {
      std::array<T, kCount> lanes;
      for (int64_t lane = 0; lane < kCount; ++lane) lanes.data()[lane] = element(b, order, row, lane);
      rows_.data()[row] = std::bit_cast<Row>(lanes);
    }
  }

  template <bool kIsUpper>
  void divide(Strided<T> a, bool has_unit_diagonal) {
    Row* const x = rows_.data();
    const auto index = [](int64_t turn) { return kIsUpper ? N - 1 - turn : turn; };
    for (int64_t turn = 0; turn < N; ++turn) {
      const int64_t row = index(turn);
      for (int64_t earlier = 0; earlier < turn; ++earlier)
        x[row] -= a(row, index(earlier)) * x[index(earlier)];
      if (!has_unit_diagonal) x[row] /= a(row, row);
    }
  }

  void write(Strided<T> x, Strided<int64_t> order) const {
    for (int64_t row = 0; row < N; ++row) {
      const auto lanes = std::bit_cast<std::array<T, kCount>>(rows_.data()[row]);
      for (int64_t lane = 0; lane < kCount; ++lane) element(x, order, row, lane) = lanes.data()[lane];
    }
  }

 private:
  T& element(Strided<T> matrix, Strided<int64_t> order, int64_t row, int64_t lane) const {
    return matrix(order.data != nullptr ? order(row) : row, std::min(first_ + lane, last_));
  }

  int64_t first_;
  int64_t last_;
  std::array<Row, N> rows_;
};

template <class T, int N, class Row>
void solve_tiny(const System& system, const Array& b, const Array& x) {
  const Stack<T> matrices(system.a), sides(b), results(x);
  const Stack<int64_t> sources(system.from_rows), targets(system.to_rows);
  results.share_out_columns(256, [&](int64_t i, int64_t first, int64_t end) {
    const Strided<T> a = matrices[i];
    for (int64_t col = first; col < end; col += Columns<T, N, Row>::kCount) {
      Columns<T, N, Row> columns(col, end);
      columns.read(sides[i], sources[i]);
      for (const Triangle& triangle : system.triangles)
        triangle.is_upper ? columns.template divide<true>(a, triangle.has_unit_diagonal)
                          : columns.template divide<false>(a, triangle.has_unit_diagonal);
      columns.write(results[i], targets[i]);
    }
  });
}

// Row i of `to` is row `order[i]` of `from`, or with `inverse` the other way round.
template <class T>
void permute_rows(const Array& from, const Array& order, bool inverse, const Array& to) {
  const Stack<T> sources(from), targets(to);
  const Stack<int64_t> orders(order);
  sources.share_out([&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const Strided<T> source = sources[i], target = targets[i];
      const Strided<int64_t> rows = orders[i];
      for (int64_t row = 0; row < source.rows; ++row) {
        const int64_t read = inverse ? row : rows(row);
        const int64_t written = inverse ? rows(row) : row;
        for (int64_t col = 0; col < source.cols; ++col) target(written, col) = source(read, col);
      }
    }
  });
}

template <class T>
void solve_in_blocks(const System& system, const Array& b, const Array& x) {
  const fuse::Unqueued at_once;
  const Array work = system.to_rows.defined() ? empty_like(x) : x;
  system.from_rows.defined() ? permute_rows<T>(b, system.from_rows, false, work) : copy(b, work);
  for (const Triangle& triangle : system.triangles) substitute(system.a, triangle, work);
  if (system.to_rows.defined()) permute_rows<T>(work, system.to_rows, true, x);
}

}  // namespace

void solve(const System& system, const Array& b, const Array& x) {
  if (x.numel() == 0) return;
  with_real_type_and_size(x, rows_of(x), [&]<class T, int N>() {
    if constexpr (N == kAnySize) {
      solve_in_blocks<T>(system, b, x);
    } else {
      using Vector [[gnu::vector_size(16)]] = T;
      cols_of(x) == 1 ? solve_tiny<T, N, T>(system, b, x) : solve_tiny<T, N, Vector>(system, b, x);
    }
  });
}

}  // namespace gradus::kernels::factorise
