// A thread adds up one result, so the gradient of a resize needs no atomics.
#include <gradus/kernels/cuda/backend.h>
#include <gradus/kernels/cuda/building_blocks/elements.cuh>
#include <gradus/kernels/cuda/building_blocks/launch.cuh>

namespace gradus::kernels::cuda {
namespace {

/// The arrays are `out`, `x` at position 0, and `starts`.
template <class T>
__global__ void blend_elements(const __grid_constant__ Walk<3> walk, const int64_t* starts,
                               const int64_t* positions, const T* weights, Elements x, int64_t x_step,
                               Elements out) {
  for (const int64_t i : thread_range(walk.count())) {
    const Offsets<3> at = walk.at(i);
    T sum = 0;
    for (int64_t tap = starts[at[2]]; tap < starts[at[2] + 1]; ++tap)
      sum += weights[tap] * x.load<T>(at[1] + positions[tap] * x_step);
    out.store(at[0], sum);
  }
}

}  // namespace

void CudaBackend::blend(const Blend& blend, const Array& x, const Array& out) {
  const int64_t dim = blend.dim;
  const Walk<3> walk(Loop(out.shape(), {out.strides(), replaced(x.strides(), dim, 0),
                                        replaced(detail::repeated(out.dim(), 0), dim, 1)}));
  with_float_type(out.dtype(), [&]<class T>(T) {
    launch(gpu_, blend_elements<T>, threads_for(walk.count()), walk, device_data<int64_t>(blend.starts),
           device_data<int64_t>(blend.positions), device_data<T>(blend.weights), x, x.stride(dim), out);
  });
}

}  // namespace gradus::kernels::cuda
