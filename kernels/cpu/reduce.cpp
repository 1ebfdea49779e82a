// Reductions read memory in order: along rows if the innermost dimension is reduced, or else down
// columns. Short runs are combined in the element's type and those in a wider one, so long sums keep
// their precision. With few results, the input is also cut into parts, by its shape alone.
#include <gradus/kernels/cpu/blocks.h>
#include <gradus/kernels/rescaling.h>

#include <cmath>

GRADUS_SIMD_BEGIN
namespace {

template <class T>
using Wide = std::conditional_t<std::is_integral_v<T>, int64_t, double>;

template <Reducer kReducer, class T>
constexpr T identity() {
  using Limits = std::numeric_limits<T>;
  if (kReducer == Reducer::Max) return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  if (kReducer == Reducer::Min) return Limits::has_infinity ? Limits::infinity() : Limits::max();
  return 0;
}

template <class T>
requires std::is_arithmetic_v<T> T select(bool condition, T yes, T no) { return condition ? yes : no; }

// On numbers and on vectors. NaN wins.
template <Reducer kReducer, class V>
HWY_INLINE V combine(V a, V b) {
  if constexpr (kReducer == Reducer::Sum) {
    return a + b;
  } else {
    // NOLINTNEXTLINE(misc-redundant-expression): a test for NaN on vectors and plain numbers alike
    return select((kReducer == Reducer::Max ? a > b : a < b) || !(a == a), a,
                  b);  // NOLINT(misc-redundant-expression)
  }
}

template <Reducer kReducer, class T>
T reduce_run(const T* x, int64_t count) {
  const Vec<T> neutral = identity<kReducer, T>();
  std::array totals{neutral, neutral, neutral, neutral};
  for (; count >= 4 * kLanes<T>; count -= 4 * kLanes<T>) {
    GRADUS_UNROLL
    for (Vec<T>& total : totals) {
      read_ahead(x);
      total = combine<kReducer>(total, load(std::exchange(x, x + kLanes<T>)));
    }
  }
  Vec<T> total =
      combine<kReducer>(combine<kReducer>(totals[0], totals[1]), combine<kReducer>(totals[2], totals[3]));
  for_vectors<T>(count, [&](int64_t i, auto part) GRADUS_INLINE {
    total = combine<kReducer>(total, within(part, load(x + i, part), neutral));
  });
  if (kReducer == Reducer::Sum) return sum_of_lanes(total);
  T result = identity<kReducer, T>();
  for (const T lane : lanes_of(total)) result = combine<kReducer>(result, lane);
  return result;
}

template <Reducer kReducer, class T>
class Reduction {
 public:
  // `out` is dense. Only its layout is used. Each element is first multiplied by `factor`.
  Reduction(const Array& x, const Array& out, T factor = 1)
      : x_(x),
        factor_(factor),
        kept_(out.shape(), {x.strides(), out.strides()}),
        reduced_(reduced_shape(x, out), {x.strides()}) {
    const int64_t kept_step = kept_.levels[0].stride[0];
    const int64_t reduced_step = reduced_.levels[0].stride[0];
    by_columns_ = kept_.levels[0].size >= 4 && kept_.levels[0].stride[1] == 1 && kept_step != 0 &&
                  (reduced_step == 0 || kept_step < reduced_step || reduced_.levels[0].size < kShortRow);
    run_ = by_columns_ ? kRowsAtOnce : kRun;
    runs_per_line_ = ceil_div(reduced_.levels[0].size, run_);
    runs_ = runs_per_line_ * reduced_.count(1);
    strips_per_line_ = by_columns_ ? ceil_div(kept_.levels[0].size, kStrip) : kept_.levels[0].size;
    strips_ = strips_per_line_ * kept_.count(1);
    parts_ =
        std::clamp<int64_t>(std::min(x.numel() / detail::kWorkPerThread, int64_t{64}) / strips_, 1, runs_);
  }

  // The results, laid out as `out` is.
  Scratch<Wide<T>> run() const {
    const int64_t count = kept_.count();
    Scratch<Wide<T>> results(parts_ * count);
    run_parts(results.data());
    for (int64_t part = 1; part < parts_; ++part)
      for (int64_t i = 0; i < count; ++i)
        results[i] = combine<kReducer>(results[i], results[part * count + i]);
    return results;
  }

 private:
  // Writes each part's results, one part after another.
  void run_parts(Wide<T>* results) const {
    parallel_for(parts_ * strips_, x_.numel() / (parts_ * strips_), [&](int64_t begin, int64_t end) {
      for (int64_t task = begin; task < end; ++task) {
        const int64_t part = task / strips_;
        const int64_t strip = task % strips_;
        const int64_t column = strip % strips_per_line_ * (by_columns_ ? kStrip : 1);
        const Loop::Offsets line = kept_.offsets(strip / strips_per_line_, 1);
        const int64_t origin = line[0] + column * kept_.levels[0].stride[0];
        Wide<T>* const out = results + part * kept_.count() + line[1] + column * kept_.levels[0].stride[1];
        const int64_t first = runs_ * part / parts_;
        const int64_t last = runs_ * (part + 1) / parts_;
        if (by_columns_) {
          down_columns(origin, first, last, std::min(kStrip, kept_.levels[0].size - column), out);
        } else {
          *out = along_rows(origin, first, last);
        }
      }
    });
  }

  static constexpr int64_t kShortRow = 24;  // below this, transposing beats a horizontal sum for each row
  static constexpr int64_t kRowsAtOnce = 8;
  static constexpr int64_t kStrip = 1024;
  static constexpr int64_t kRun = 256 * kLanes<T>;  // 64 terms for each of the running totals

  struct Run {
    int64_t offset;
    int64_t length;
  };

  static Shape reduced_shape(const Array& x, const Array& out) {
    Shape shape = x.shape();
    for (int64_t dim = 0; dim < x.dim(); ++dim) shape[dim] /= out.size(dim);
    return shape;
  }

  Run run_at(int64_t index) const {
    const Loop::Level& level = reduced_.levels[0];
    if (reduced_.depth <= 1)
      return {index * run_ * level.stride[0], std::min(run_, level.size - index * run_)};
    const int64_t start = index % runs_per_line_ * run_;
    return {reduced_.offsets(index / runs_per_line_, 1)[0] + start * level.stride[0],
            std::min(run_, level.size - start)};
  }

  // The block itself if its rows are dense rows of T, or else a copy in `buffer`.
  Block readable(const Block& block, int64_t rows, int64_t cols, T* buffer) const {
    if (block.dtype == dtype_of<T>() && block.col_stride == 1 && factor_ == 1) return block;
    copy_block(block, Block::dense(buffer, cols), rows, cols);
    if (factor_ != 1)
      for (int64_t i = 0; i < rows * cols; ++i) buffer[i] *= factor_;
    return Block::dense(buffer, cols);
  }

  Wide<T> along_rows(int64_t origin, int64_t first, int64_t last) const {
    std::array<T, kRun> buffer;
    Wide<T> total = identity<kReducer, Wide<T>>();
    for (int64_t index = first; index < last; ++index) {
      const Run run = run_at(index);
      const Block row = readable(Block::of(x_, origin + run.offset, 0, reduced_.levels[0].stride[0]), 1,
                                 run.length, buffer.data());
      total = combine<kReducer, Wide<T>>(
          total, reduce_run<kReducer>(reinterpret_cast<const T*>(row.data), run.length));
    }
    return total;
  }

  void down_columns(int64_t origin, int64_t first, int64_t last, int64_t width, Wide<T>* out) const {
    constexpr int64_t kRunsBeforeWidening = 32;
    std::array<T, kRowsAtOnce * kStrip> buffer;
    std::array<T, kStrip> totals;
    std::fill_n(out, width, identity<kReducer, Wide<T>>());
    for (int64_t index = first; index < last;) {
      std::fill_n(totals.data(), round_up(width, kLanes<T>), identity<kReducer, T>());
      for (const int64_t end = std::min(last, index + kRunsBeforeWidening); index < end; ++index) {
        const Run run = run_at(index);
        const Block rows = readable(
            Block::of(x_, origin + run.offset, reduced_.levels[0].stride[0], kept_.levels[0].stride[0]),
            run.length, width, buffer.data());
        const auto* const values = reinterpret_cast<const T*>(rows.data);
        for_vectors<T>(width, [&](int64_t i, auto part) GRADUS_INLINE {
          Vec<T> total = load(values + i, part);
          for (int64_t row = 1; row < run.length; ++row)
            total = combine<kReducer>(total, load(values + row * rows.row_stride + i, part));
          store(combine<kReducer>(load(totals.data() + i), total), totals.data() + i);
        });
      }
      for (int64_t i = 0; i < width; ++i) out[i] = combine<kReducer, Wide<T>>(out[i], totals.data()[i]);
    }
  }

  const Array& x_;
  T factor_;
  Loop kept_;     // strides of x, then of the results
  Loop reduced_;  // strides of x
  bool by_columns_;
  int64_t run_;  // the positions of the innermost reduced level that are read at once
  int64_t runs_per_line_;
  int64_t runs_;
  int64_t strips_per_line_;  // a strip is one result, or the neighbouring ones of `down_columns`
  int64_t strips_;
  int64_t parts_;
};

template <class T>
bool all_finite(const T* x, int64_t count) {
  Vec<T> zeros = 0;
  for_vectors<T>(count, [&](int64_t i, auto part) GRADUS_INLINE { zeros += load(x + i, part) * 0; });
  return (zeros == 0).all();
}

template <Reducer kReducer, class T>
void reduce_in(const Array& x, const Array& out, bool divides) {
  const DenseOutput target(out, x.memory_order(), dtype_of<T>());
  const Scratch<Wide<T>> results = Reduction<kReducer, T>(x, *target).run();
  const int64_t count = out.numel();
  const auto terms = static_cast<Wide<T>>(x.numel() / count);  // NOLINT(bugprone-integer-division): exact
  T* const values = target->template data<T>();
  for (int64_t i = 0; i < count; ++i) values[i] = static_cast<T>(divides ? results[i] / terms : results[i]);
  if constexpr (kReducer == Reducer::Sum && std::is_floating_point_v<T>) {
    if (!all_finite(values, count)) {  // perhaps only a partial sum overflowed
      const Scratch<double> shrunk = Reduction<kReducer, T>(x, *target, kShrink<T>).run();
      for (int64_t i = 0; i < count; ++i)
        if (!std::isfinite(values[i]))
          values[i] = static_cast<T>(shrunk[i] / (divides ? terms : 1) / kShrink<T>);
    }
  }
  target.commit();
}

}  // namespace

void CpuBackend::reduce(Reducer reducer, const Array& x, const Array& out) {
  if (x.numel() == 0)
    return fill(reducer == Reducer::Mean ? std::numeric_limits<double>::quiet_NaN() : 0.0, out);
  with_compute_type(out.dtype(), [&]<class T>(T /*type*/) {
    if (reducer == Reducer::Max) return reduce_in<Reducer::Max, T>(x, out, false);
    if (reducer == Reducer::Min) return reduce_in<Reducer::Min, T>(x, out, false);
    reduce_in<Reducer::Sum, T>(x, out, reducer == Reducer::Mean);
  });
}

GRADUS_SIMD_END
