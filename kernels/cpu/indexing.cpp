// Gather and scatter. Where one index serves a whole row, as in index_select, the row moves at once.
#include <gradus/kernels/cpu/blocks.h>

GRADUS_SIMD_BEGIN
namespace {

enum Role : size_t { kDirect, kIndex, kIndexed };  // the arrays of a Loop

constexpr int64_t kIgnored = -1;

HWY_INLINE int64_t checked(const Indexing& indexing, int64_t index, int64_t size) {
  if (index == indexing.ignored) return kIgnored;
  if (index < 0 || index >= size) fail_index(indexing, index, size);
  return index;
}

bool is_row_move(const Loop::Level& level) {
  return level.stride[kIndex] == 0 && level.stride[kDirect] == 1 && level.stride[kIndexed] == 1;
}

// Calls `body(offsets, count)` for runs of the innermost level, in parallel.
template <class Body>
void for_runs(const Loop& loop, int64_t longest, int64_t cost, const Body& body) {
  const Loop::Level& level = loop.levels[0];
  const int64_t runs = ceil_div(level.size, longest);
  parallel_for(runs * loop.count(1), std::min(level.size, longest) * cost, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t start = task % runs * longest;
      Loop::Offsets offsets = loop.offsets(task / runs, 1);
      for (const Role role : {kDirect, kIndex, kIndexed}) offsets[role] += start * level.stride[role];
      body(offsets, std::min(longest, level.size - start));
    }
  });
}

// T only has the size of an element.
template <class T>
void gather_elements(const Indexing& indexing, const Array& x, const Array& index, const Array& out) {
  detail::Strides fixed = x.strides();
  const int64_t step = std::exchange(fixed[indexing.dim], 0);
  const int64_t size = x.size(indexing.dim);
  const Loop loop(out.shape(), {out.strides(), index.strides(), fixed});
  const Loop::Level level = loop.levels[0];
  for_runs(loop, 4096, 1, [&](const Loop::Offsets& offsets, int64_t count) {
    T* const to = out.data<T>() + offsets[kDirect];
    const int64_t* const indices = index.data<int64_t>() + offsets[kIndex];
    const T* const from = x.data<T>() + offsets[kIndexed];
    if (is_row_move(level)) {
      const int64_t position = checked(indexing, *indices, size);
      return void(position == kIgnored ? std::fill_n(to, count, T{})
                                       : std::copy_n(from + position * step, count, to));
    }
    for (int64_t i = 0; i < count; ++i) {
      const int64_t position = checked(indexing, indices[i * level.stride[kIndex]], size);
      to[i * level.stride[kDirect]] =
          position == kIgnored ? T{} : from[i * level.stride[kIndexed] + position * step];
    }
  });
}

// The type that elements of T are added in.
template <class T>
using Wide =
    std::conditional_t<kIsHalf<T>, float, std::conditional_t<std::is_floating_point_v<T>, T, int64_t>>;

// Threads share out the other dimensions, so each sum has one thread and one order.
template <class From, class T, bool kOverwrites>
void scatter_elements(const Indexing& indexing, const Array& x, const Array& index, const Array& out) {
  const int64_t dim = indexing.dim;
  Shape others = x.shape();
  const int64_t length = std::exchange(others[dim], 1);
  const Loop loop(others, {x.strides(), index.strides(), out.strides()});
  const Loop::Level level = loop.levels[0];
  // Where `dim` runs along the rows, each position of a run is another row: many would evict one another.
  const bool is_along_rows = x.stride(dim) < level.stride[kDirect] && length >= 16;
  const int64_t run =
      std::clamp<int64_t>(round_up(loop.count() / 64, 64), 64, 1024);  // long, if threads get enough
  for_runs(loop, is_along_rows ? 4 : run, length, [&](const Loop::Offsets& offsets, int64_t count) {
    T* const to = out.data<T>() + offsets[kIndexed];
    for (int64_t along = 0; along < length; ++along) {
      const From* const from = x.data<From>() + offsets[kDirect] + along * x.stride(dim);
      const int64_t* const indices = index.data<int64_t>() + offsets[kIndex] + along * index.stride(dim);
      if constexpr (std::is_same_v<From, T>) {
        if (is_row_move(level)) {
          const int64_t position = checked(indexing, *indices, out.size(dim));
          if (position == kIgnored) continue;
          T* const row = to + position * out.stride(dim);
          if constexpr (kOverwrites) {
            std::copy_n(from, count, row);
          } else {
            for_vectors<T>(count, [&](int64_t i, auto part) GRADUS_INLINE {
              store(load(row + i, part) + load(from + i, part), row + i, part);
            });
          }
          continue;
        }
      }
      for (int64_t i = 0; i < count; ++i) {
        const int64_t position = checked(indexing, indices[i * level.stride[kIndex]], out.size(dim));
        if (position == kIgnored) continue;
        T& target = to[i * level.stride[kIndexed] + position * out.stride(dim)];
        const From value = from[i * level.stride[kDirect]];
        target = convert<T>(kOverwrites ? value : static_cast<From>(convert<From>(target) + value));
      }
    }
  });
}

// Calls `body` with an unsigned integer of the size of an element, for a kernel that only moves them.
template <class Body>
void with_bits_of(DType dtype, const Body& body) {
  switch (element_size(dtype)) {
    case 1:
      return body(uint8_t{});
    case 2:
      return body(uint16_t{});
    case 4:
      return body(uint32_t{});
    default:
      return body(uint64_t{});
  }
}

}  // namespace

void CpuBackend::gather(const Indexing& indexing, const Array& x, const Array& index, const Array& out) {
  if (out.numel() == 0) return;
  with_bits_of(x.dtype(), [&]<class T>(T /*type*/) { gather_elements<T>(indexing, x, index, out); });
}

void CpuBackend::scatter_add(const Indexing& indexing, const Array& x, const Array& index, const Array& out) {
  if (x.numel() == 0) return;
  if (indexing.overwrites) {
    const Array values = x.dtype() == out.dtype() ? x : contiguous(x, out.dtype());
    return with_bits_of(out.dtype(), [&]<class T>(T /*type*/) {
      scatter_elements<T, T, true>(indexing, values, index, out);
    });
  }
  const DType wide = compute_type(out.dtype());
  const Array values = x.dtype() == wide ? x : contiguous(x, wide);
  const DType dtype = scatter_dtype(indexing, x, out);
  const Array sums = out.dtype() == dtype ? out : dense(out, out.memory_order(), dtype);
  with_element_type(dtype, [&]<class T>(T /*type*/) {
    scatter_elements<Wide<T>, T, false>(indexing, values, index, sums);
  });
  if (out.dtype() != dtype) copy(sums, out);
}

GRADUS_SIMD_END
