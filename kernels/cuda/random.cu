// A thread turns one Philox counter into one group of neighbours, as the CPU does.
#include <gradus/kernels/cuda/backend.h>
#include <gradus/kernels/cuda/building_blocks/elements.cuh>
#include <gradus/kernels/cuda/building_blocks/launch.cuh>

#include <math.h>

namespace gradus::kernels::cuda {
namespace {

template <class T>
constexpr int kGroup = sizeof(T) == 8 ? 2 : 4;

template <class T>
using Group = Pack<T, kGroup<T>>;

template <class T>
__device__ Group<T> uniform(const RandomBits& bits) {
  if constexpr (std::is_same_v<T, float>) {
    return {{unit_interval(bits.a), unit_interval(bits.b), unit_interval(bits.c), unit_interval(bits.d)}};
  } else {
    return {{unit_interval(bits.first_half()), unit_interval(bits.second_half())}};
  }
}

// Box and Muller's transform of each pair.
template <class T>
__device__ Group<T> normal(Group<T> values) {
  for (int i = 0; i < kGroup<T>; i += 2) {
    const T radius = sqrt(-2 * log(1 - values[i]));
    const T angle = static_cast<T>(2 * M_PI) * values[i + 1];
    values[i] = radius * cos(angle);
    values[i + 1] = radius * sin(angle);
  }
  return values;
}

template <class T>
__device__ Group<T> group_from(const Draw& draw, const RandomBits& bits) {
  if constexpr (std::is_same_v<T, int64_t>) {
    return {{integer_from(draw, bits.first_half()), integer_from(draw, bits.second_half())}};
  } else if constexpr (std::is_same_v<T, uint8_t>) {
    const Group<float> values = uniform<float>(bits);
    return Group<T>::of([&](int i) { return values[i] < static_cast<float>(draw.probability); });
  } else {
    return draw.distribution == Distribution::Normal ? normal<T>(uniform<T>(bits)) : uniform<T>(bits);
  }
}

template <class T>
__global__ void draw_groups(Draw draw, int64_t groups, int64_t count, T* out) {
  const bool aligned = reinterpret_cast<uintptr_t>(out) % sizeof(Group<T>) == 0;
  for (const int64_t i : thread_range(groups)) {
    const Group<T> group = group_from<T>(draw, philox(draw.seed, draw.offset + static_cast<uint64_t>(i)));
    const int64_t first = i * kGroup<T>;
    if (aligned && first + kGroup<T> <= count) {
      group.to(out + first);
    } else {
      for (int lane = 0; lane < kGroup<T>; ++lane)
        if (first + lane < count) out[first + lane] = group[lane];
    }
  }
}

template <class T>
void draw_all(const Gpu& gpu, const Draw& draw, const Array& out) {
  const int64_t groups = detail::ceil_div(out.numel(), kGroup<T>);
  launch(gpu, draw_groups<T>, threads_for(groups), draw, groups, out.numel(), device_data<T>(out));
}

}  // namespace

void CudaBackend::random(const Draw& draw, const Array& out) {
  if (draw.distribution == Distribution::Integers) return draw_all<int64_t>(gpu_, draw, out);
  if (draw.distribution == Distribution::Bernoulli) return draw_all<uint8_t>(gpu_, draw, out);
  with_float_type(out.dtype(), [&]<class T>(T) { draw_all<T>(gpu_, draw, out); });
}

}  // namespace gradus::kernels::cuda
