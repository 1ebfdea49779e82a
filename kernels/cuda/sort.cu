// A merge sort in which each element finds its own place, by a binary search of the run that its
// own is merged with. So every pass has a thread for each element, however long the lines are.
#include <gradus/kernels/arrays.h>
#include <gradus/kernels/cuda/backend.h>
#include <gradus/kernels/cuda/building_blocks/elements.cuh>
#include <gradus/kernels/cuda/building_blocks/launch.cuh>
#include <gradus/kernels/ordering.h>

namespace gradus::kernels::cuda {
namespace {

/// Packed lines of `length` entries each.
struct Entries {
  int64_t count;
  Divisor length;
  uint64_t* keys;
  int64_t* positions;
};

/// `starts` is where the lines of the input and of the output begin.
template <class T>
__global__ void read_keys(const __grid_constant__ Walk<2> starts, Elements x, int64_t step, uint64_t flip,
                          Entries to) {
  for (const int64_t i : thread_range(to.count)) {
    const int64_t line = i / to.length;
    const int64_t position = i - line * to.length.value();
    to.keys[i] = sort_key(x.load<T>(starts.at(line)[0] + position * step)) ^ flip;
    to.positions[i] = position;
  }
}

/// `width`, the length of the sorted runs, is a power of two.
__global__ void merge_runs(Entries from, int64_t width, Entries to) {
  const int64_t length = from.length.value();
  for (const int64_t i : thread_range(from.count)) {
    const int64_t line_start = i / from.length * length;
    const int64_t own = (i - line_start) & -width;
    const int64_t other = own ^ width;
    const bool is_second = other < own;  // and so goes after its equals
    const int64_t passed = keys_before(from.keys[i], is_second, std::min(width, length - other),
                                       [&](int64_t k) { return from.keys[line_start + other + k]; });
    const int64_t place = i + passed - (is_second ? width : 0);
    to.keys[place] = from.keys[i];
    to.positions[place] = from.positions[i];
  }
}

__global__ void write_positions(const __grid_constant__ Walk<2> starts, Entries from, Divisor kept,
                                int64_t* out, int64_t step) {
  for (const int64_t i : thread_range(starts.count() * kept.value())) {
    const int64_t line = i / kept;
    const int64_t rank = i - line * kept.value();
    out[starts.at(line)[1] + rank * step] = from.positions[line * from.length.value() + rank];
  }
}

/// The arrays are `out`, `values`, and `sorted` at position 0.
template <class T>
__global__ void search_rows(const __grid_constant__ Walk<3> walk, Elements sorted, int64_t length,
                            int64_t step, Elements values, bool right, int64_t* out) {
  for (const int64_t i : thread_range(walk.count())) {
    const Offsets<3> at = walk.at(i);
    out[at[0]] = keys_before(sort_key(values.load<T>(at[1])), right, length,
                             [&](int64_t k) { return sort_key(sorted.load<T>(at[2] + k * step)); });
  }
}

}  // namespace

void CudaBackend::argsort(const Array& x, int64_t dim, bool descending, const Array& out) {
  if (out.numel() == 0) return;
  const Walk<2> starts(Loop(replaced(x.shape(), dim, 1), {x.strides(), out.strides()}));
  const int64_t count = x.numel();
  const Array buffers = empty({4, count}, DType::Int64, x.device());
  Entries from{count, Divisor(x.size(dim)), buffers.data<uint64_t>(), buffers.data<int64_t>() + count};
  Entries to{count, from.length, from.keys + 2 * count, from.positions + 2 * count};
  with_compute_type(x.dtype(), [&]<class T>(T) {
    launch(gpu_, read_keys<T>, threads_for(count), starts, x, x.stride(dim), descending ? UINT64_MAX : 0,
           from);
  });
  for (int64_t width = 1; width < x.size(dim); width *= 2) {
    launch(gpu_, merge_runs, threads_for(count), from, width, to);
    std::swap(from, to);
  }
  launch(gpu_, write_positions, threads_for(out.numel()), starts, from, Divisor(out.size(dim)),
         out.data<int64_t>(), out.stride(dim));
}

void CudaBackend::search_sorted(const Array& sorted, const Array& values, bool right, const Array& out) {
  if (out.numel() == 0) return;
  const Walk<3> walk(Loop(out.shape(), {out.strides(), values.strides(), replaced(sorted.strides(), 1, 0)}));
  with_compute_type(sorted.dtype(), [&]<class T>(T) {
    launch(gpu_, search_rows<T>, threads_for(walk.count()), walk, sorted, sorted.size(1), sorted.stride(1),
           values, right, out.data<int64_t>());
  });
}

}  // namespace gradus::kernels::cuda
