// Reduces each line to one result, however few or long the lines are, and with no atomics. A
// reduction is a struct with:
//
//   State                                  what is known of some elements
//   State identity()                       of none
//   State read(line, position)             of one
//   State operator()(State, State)         of both
//   void write(line, State)                stores a line's result
#pragma once

#include <gradus/kernels/cuda/building_blocks/lines.cuh>

namespace gradus::kernels::cuda {

template <class Reduction, size_t N>
__global__ void reduce_elements(const __grid_constant__ Lines<N> lines, const Reduction reduction,
                                typename Reduction::State* parts, int64_t part_count) {
  lines.for_each([&](const Line<N>& line) {
    const auto state =
        line.reduce(reduction.identity(), reduction, [&](int64_t i) { return reduction.read(line, i); });
    if (!line.leads) return;
    if (parts == nullptr) return reduction.write(line, state);
    parts[line.index * part_count + line.part] = state;
  });
}

template <class Reduction, size_t N>
__global__ void reduce_parts(const __grid_constant__ Lines<N> lines, const Reduction reduction,
                             const typename Reduction::State* parts) {
  lines.for_each([&](const Line<N>& line) {
    const auto* const own = parts + line.index * lines.length();
    const auto state = line.reduce(reduction.identity(), reduction, [&](int64_t i) { return own[i]; });
    if (line.leads) reduction.write(line, state);
  });
}

template <class Reduction, size_t N>
void reduce_lines(Gpu& gpu, Lines<N> lines, const Reduction& reduction) {
  using State = typename Reduction::State;
  const int64_t part_count = lines.split();
  const Grid grid = lines.template grid<State>();
  if (part_count == 1) return launch(gpu, reduce_elements<Reduction, N>, grid, lines, reduction, nullptr, 1);

  const auto storage = gpu.allocate(static_cast<size_t>(lines.count() * part_count) * sizeof(State));
  auto* const parts = reinterpret_cast<State*>(storage->data());
  launch(gpu, reduce_elements<Reduction, N>, grid, lines, reduction, parts, part_count);
  const Lines<N> rest = lines.of_parts();
  launch(gpu, reduce_parts<Reduction, N>, rest.template grid<State>(), rest, reduction, parts);
}

}  // namespace gradus::kernels::cuda
