#include <gradus/kernels/arrays.h>
#include <gradus/kernels/cuda/backend.h>
#include <gradus/kernels/cuda/building_blocks/elements.cuh>
#include <gradus/kernels/cuda/building_blocks/index_check.cuh>
#include <gradus/kernels/cuda/building_blocks/launch.cuh>

#include <bit>

namespace gradus::kernels::cuda {
namespace {

/// The arrays are `out`, `index`, and `x` at index 0.
template <class T>
__global__ void gather_elements(const __grid_constant__ Walk<3> walk, IndexCheck check, Elements x,
                                int64_t x_step, const int64_t* index, Elements out) {
  for (const int64_t i : thread_range(walk.count())) {
    const Offsets<3> at = walk.at(i);
    const int64_t position = index[at[1]];
    out.store(at[0], check.accepts(position) ? x.load<T>(at[2] + position * x_step) : T{0});
  }
}

/// The lines along the indexed dimension. The arrays are `out`, `x` and `index`.
struct Scatter {
  Walk<3> starts;
  Offsets<3> steps;
  int64_t length;
  Divisor line_count;
  int64_t owners;  ///< a power of two
  bool overwrites;
};

// Atomics would add in a different order on each run. Instead each element of `out` has one owner,
// which goes through the whole line in order and adds what belongs to it.
template <class T>
__global__ void scatter_lines(const __grid_constant__ Scatter scatter, IndexCheck check, Elements x,
                              const int64_t* index, Elements out) {
  for (const int64_t job : thread_range(scatter.starts.count() * scatter.owners)) {
    const int64_t owner = job / scatter.line_count;
    const Offsets<3> start = scatter.starts.at(job - owner * scatter.starts.count());
    for (int64_t i = 0; i < scatter.length; ++i) {
      const int64_t position = index[start[2] + i * scatter.steps[2]];
      if ((position & (scatter.owners - 1)) != owner || !check.accepts(position)) continue;
      const int64_t target = start[0] + position * scatter.steps[0];
      const T value = x.load<T>(start[1] + i * scatter.steps[1]);
      out.store(target, scatter.overwrites ? value : out.load<T>(target) + value);
    }
  }
}

// More owners shorten each one's chain of additions, but all of them read every index.
int64_t owners_for(int64_t lines, int64_t length, int64_t targets) {
  constexpr int64_t kThreads = 1 << 17;
  const int64_t wanted = std::min({kThreads / lines, length, targets});
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(std::max<int64_t>(wanted, 1))));
}

}  // namespace

void CudaBackend::gather(const Indexing& indexing, const Array& x, const Array& index, const Array& out) {
  const int64_t dim = indexing.dim;
  const Walk<3> walk(Loop(out.shape(), {out.strides(), index.strides(), replaced(x.strides(), dim, 0)}));
  with_compute_type(x.dtype(), [&]<class T>(T) {
    launch(gpu_, gather_elements<T>, threads_for(walk.count()), walk, IndexCheck(gpu_, indexing, x.size(dim)),
           x, x.stride(dim), device_data<int64_t>(index), out);
  });
}

void CudaBackend::scatter_add(const Indexing& indexing, const Array& x, const Array& index,
                              const Array& out) {
  if (x.numel() == 0) return;
  const int64_t dim = indexing.dim;
  const DType dtype = scatter_dtype(indexing, x, out);
  const Array sums = out.dtype() == dtype ? out : dense(out, out.memory_order(), dtype);
  const Walk<3> starts(Loop(replaced(x.shape(), dim, 1), {sums.strides(), x.strides(), index.strides()}));
  const Scatter scatter{starts,
                        {sums.stride(dim), x.stride(dim), index.stride(dim)},
                        x.size(dim),
                        Divisor(starts.count()),
                        owners_for(starts.count(), x.size(dim), out.size(dim)),
                        indexing.overwrites};
  with_compute_type(out.dtype(), [&]<class T>(T) {
    launch(gpu_, scatter_lines<T>, threads_for(starts.count() * scatter.owners), scatter,
           IndexCheck(gpu_, indexing, out.size(dim)), x, device_data<int64_t>(index), sums);
  });
  if (out.dtype() != dtype) copy(sums, out);
}

}  // namespace gradus::kernels::cuda
