#include <gradus/kernels/cuda/backend.h>
#include <gradus/kernels/cuda/building_blocks/extremes.cuh>
#include <gradus/kernels/cuda/building_blocks/long_lines.cuh>
#include <gradus/kernels/rescaling.h>

#include <cmath>

namespace gradus::kernels::cuda {
namespace {

// In each reduction, the inputs come first among the arrays, and the output last.

template <class T, int Width>
struct Sum {
  struct State {
    T plain;
    T shrunk;  ///< stands in if a partial sum of floats overflowed
  };

  Elements x;
  Elements out;
  T divisor;

  __device__ State identity() const { return {}; }

  __device__ State read(const Line<2>& line, int64_t i) const {
    const auto terms = x.load_pack<T, Width>(line.at(i)[0]);
    const auto shrunk = Pack<T, Width>::of([&](int lane) { return terms[lane] * kShrink<T>; });
    return {terms.folded(Plus{}), shrunk.folded(Plus{})};
  }

  __device__ State operator()(const State& a, const State& b) const {
    return {a.plain + b.plain, a.shrunk + b.shrunk};
  }

  __device__ void write(const Line<2>& line, const State& sum) const {
    T result = sum.plain / divisor;
    if constexpr (std::is_floating_point_v<T>) {
      if (!std::isfinite(result)) result = sum.shrunk / divisor / kShrink<T>;
    }
    out.store(line.start[1], result);
  }
};

/// The first largest or smallest element, or its position. NaN wins.
template <class T>
struct Extreme {
  struct State {
    T value;
    int64_t position;
  };

  Elements x;
  Elements out;
  bool smallest;
  bool writes_position;

  __device__ State identity() const { return {sure_loser<T>(smallest), INT64_MAX}; }
  __device__ State read(const Line<2>& line, int64_t i) const { return {x.load<T>(line.at(i)[0]), i}; }

  __device__ State operator()(const State& a, const State& b) const {
    if (beats(a.value, b.value, smallest)) return a;
    return beats(b.value, a.value, smallest) || b.position < a.position ? b : a;
  }

  __device__ void write(const Line<2>& line, const State& best) const {
    writes_position ? out.store(line.start[1], best.position) : out.store(line.start[1], best.value);
  }
};

/// cuBLAS has no product of 64-bit integers.
struct IntegerDot {
  using State = uint64_t;  // which wraps

  Elements a;
  Elements b;
  Elements out;

  __device__ State identity() const { return 0; }
  __device__ State operator()(State first, State second) const { return first + second; }

  __device__ State read(const Line<3>& line, int64_t i) const {
    const Offsets<3> at = line.at(i);
    return static_cast<State>(b.load<int64_t>(at[0])) * static_cast<State>(a.load<int64_t>(at[1]));
  }

  __device__ void write(const Line<3>& line, State sum) const {
    out.store(line.start[2], static_cast<int64_t>(sum));
  }
};

LineLoops lines_onto(const Array& x, const Array& out) {
  return {x.shape(), out.shape(), {x.strides(), out.broadcast_strides(x.shape())}};
}

void find_extremes(Gpu& gpu, Reducer reducer, DType dtype, const Array& x, const Array& out, bool positions) {
  with_compute_type(dtype, [&]<class T>(T) {
    reduce_lines(gpu, Lines<2>(lines_onto(x, out)), Extreme<T>{x, out, reducer == Reducer::Min, positions});
  });
}

}  // namespace

void CudaBackend::reduce(Reducer reducer, const Array& x, const Array& out) {
  if (reducer == Reducer::Max || reducer == Reducer::Min)
    return find_extremes(gpu_, reducer, out.dtype(), x, out, false);
  const LineLoops loops = lines_onto(x, out);
  const int64_t divisor = reducer == Reducer::Mean ? loops.along.count() : 1;
  with_compute_packs(out.dtype(), loops.are_packed({&x}), [&]<class T, int Width>() {
    reduce_lines(gpu_, Lines<2>(loops.in_packs(Width)), Sum<T, Width>{x, out, static_cast<T>(divisor)});
  });
}

void CudaBackend::arg_reduce(Reducer reducer, const Array& x, int64_t /*dim*/, const Array& out) {
  find_extremes(gpu_, reducer, x.dtype(), x, out, true);
}

void CudaBackend::multiply_integers(const Array& a, const Array& b, const Array& out) {
  // All three are seen as [batch, M, K, N], and summed along K.
  const Shape shape{a.size(0), a.size(1), a.size(2), b.size(2)};
  const Array sums = out.unsqueezed(2);
  const Lines<3> lines(
      shape, sums.shape(),
      {b.unsqueezed(1).broadcast_strides(shape), a.unsqueezed(3).broadcast_strides(shape), sums.strides()});
  reduce_lines(gpu_, lines, IntegerDot{a, b, out});
}

}  // namespace gradus::kernels::cuda
