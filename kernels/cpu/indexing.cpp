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

// Most rows are too short for a call of memcpy to pay.
template <class T>
HWY_INLINE void copy_row(const T* from, int64_t count, T* to) {
  constexpr int64_t kPiece = 64 / sizeof(T);
  if (count % kPiece != 0 || count > 16 * kPiece) return void(std::copy_n(from, count, to));
  constexpr hn::ScalableTag<uint8_t> kBytes;
  for (size_t i = 0; i < static_cast<size_t>(count) * sizeof(T); i += hn::Lanes(kBytes))
    hn::StoreU(hn::LoadU(kBytes, reinterpret_cast<const uint8_t*>(from) + i), kBytes,
               reinterpret_cast<uint8_t*>(to) + i);
}

void check_all(const Indexing& indexing, const Array& index, int64_t size) {
  const Array distinct = contiguous(index.without_repeats(), DType::Int64);
  const std::span values(distinct.data<int64_t>(), static_cast<size_t>(distinct.numel()));
  int64_t signs = 0;
  for (const int64_t value : values) signs |= value | (size - 1 - value);
  if (signs < 0)
    for (const int64_t value : values) checked(indexing, value, size);
}

// What an index picks from or puts into, with the one dimension that it moves along set apart.
struct Indexed {
  Indexed(const Indexing& how, const Array& array)
      : indexing(how), size(array.size(how.dim)), step(array.stride(how.dim)) {}

  static detail::Strides other_strides(const Indexing& how, const Array& array) {
    detail::Strides strides = array.strides();
    strides[how.dim] = 0;
    return strides;
  }

  // The offset that an index adds, or kIgnored.
  HWY_INLINE int64_t offset(int64_t index) const {
    const int64_t position = checked(indexing, index, size);
    return position == kIgnored ? kIgnored : position * step;
  }

  Indexing indexing;
  int64_t size;
  int64_t step;
};

// A Stage that goes through the array that is not indexed, row by row.
class IndexedRows : public Stage {
 protected:
  IndexedRows(const Indexing& indexing, const Array& direct, const Array& index, const Array& indexed)
      : indexed_(indexing, indexed),
        tiling_(direct.shape(),
                {direct.strides(), index.strides(), Indexed::other_strides(indexing, indexed)}) {
    positions = tiling_.positions();
    elements = direct.numel();
  }

  // Calls `body(offsets, count)`. The hardware cannot guess which row comes next, so this asks for it.
  template <class T, class Body>
  void for_rows(int64_t begin, int64_t end, const std::byte* index, T* indexed, const Body& body) const {
    constexpr int64_t kRowsAhead = 8;
    constexpr int64_t kLine = 64 / sizeof(T);
    const Loop::Offsets pitches = tiling_.down_columns().stride;
    const int64_t fetched =
        is_row_move(tiling_.along_rows()) ? std::min(tiling_.along_rows().size, 8 * kLine) : 0;
    const auto step = static_cast<uintptr_t>(indexed_.step);
    tiling_.for_each(begin, end, elements, [&](Tiling::Tile tile) {
      for (int64_t row = 0; row < tile.rows; ++row) {
        if (row + kRowsAhead < tile.rows) {
          const auto next =
              reinterpret_cast<const uint64_t*>(index)[tile.offsets[kIndex] + kRowsAhead * pitches[kIndex]];
          for (int64_t i = 0; i < fetched; i += kLine) {
            if constexpr (std::is_const_v<T>) {
              read_ahead(indexed + tile.offsets[kIndexed] + i, next * step * sizeof(T));
            } else {
              write_ahead(indexed + tile.offsets[kIndexed] + i, next * step * sizeof(T));
            }
          }
        }
        body(tile.offsets, tile.cols);
        for (const Role role : {kDirect, kIndex, kIndexed}) tile.offsets[role] += pitches[role];
      }
    });
  }

  Indexed indexed_;
  Tiling tiling_;
};

// T only has the size of an element.
template <class T>
class Gather final : public IndexedRows {
 public:
  Gather(const Indexing& indexing, const Array& x, const Array& index, const Array& out)
      : IndexedRows(indexing, out, index, x) {}

  Sweep sweep(size_t array) const override {
    return array == 0 ? Sweep{} : tiling_.sweep(array == 1 ? kIndex : kDirect);
  }

  void run(int64_t begin, int64_t end, Addresses arrays) override {
    const Loop::Level level = tiling_.along_rows();
    const Indexed indexed = indexed_;
    for_rows(begin, end, arrays[1], reinterpret_cast<const T*>(arrays[0]),
             [&](const Loop::Offsets& offsets, int64_t count) {
               const T* const from = reinterpret_cast<const T*>(arrays[0]) + offsets[kIndexed];
               const int64_t* const indices = reinterpret_cast<const int64_t*>(arrays[1]) + offsets[kIndex];
               T* const to = reinterpret_cast<T*>(arrays[2]) + offsets[kDirect];
               if (is_row_move(level)) {
                 const int64_t offset = indexed.offset(*indices);
                 return offset == kIgnored ? void(std::fill_n(to, count, T{}))
                                           : copy_row(from + offset, count, to);
               }
               for (int64_t i = 0; i < count; ++i) {
                 const int64_t offset = indexed.offset(indices[i * level.stride[kIndex]]);
                 to[i * level.stride[kDirect]] =
                     offset == kIgnored ? T{} : from[i * level.stride[kIndexed] + offset];
               }
             });
  }
};

// The type that elements of T are added in.
template <class T>
using Wide =
    std::conditional_t<kIsHalf<T>, float, std::conditional_t<std::is_floating_point_v<T>, T, int64_t>>;

template <class From, class T, bool kOverwrites>
HWY_INLINE void scatter_row(const Indexed& indexed, const Loop::Level& level, const From* from,
                            const int64_t* indices, T* to, int64_t count) {
  if constexpr (std::is_same_v<From, T>) {
    if (is_row_move(level)) {
      const int64_t offset = indexed.offset(*indices);
      if (offset == kIgnored) return;
      T* const row = to + offset;
      if constexpr (kOverwrites) {
        copy_row(from, count, row);
      } else {
        for_vectors<T>(count, [&](int64_t i, auto part) GRADUS_INLINE {
          store(load(row + i, part) + load(from + i, part), row + i, part);
        });
      }
      return;
    }
  }
  for (int64_t i = 0; i < count; ++i) {
    const int64_t offset = indexed.offset(indices[i * level.stride[kIndex]]);
    if (offset == kIgnored) continue;
    T& target = to[i * level.stride[kIndexed] + offset];
    const From value = from[i * level.stride[kDirect]];
    target = convert<T>(kOverwrites ? value : static_cast<From>(convert<From>(target) + value));
  }
}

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
  const int64_t longest =  // long, if threads get enough
      is_along_rows ? 4 : std::clamp<int64_t>(round_up(loop.count() / 64, 64), 64, 1024);
  const int64_t runs = ceil_div(level.size, longest);
  parallel_for(runs * loop.count(1), std::min(level.size, longest) * length, [&](int64_t begin, int64_t end) {
    const Indexed indexed(indexing, out);
    for (int64_t task = begin; task < end; ++task) {
      const int64_t start = task % runs * longest;
      const Loop::Offsets line = loop.offsets(task / runs, 1);
      const auto offset = [&](Role role) { return line[role] + start * level.stride[role]; };
      const From* const from = x.data<From>() + offset(kDirect);
      const int64_t* const indices = index.data<int64_t>() + offset(kIndex);
      T* const to = out.data<T>() + offset(kIndexed);
      for (int64_t along = 0; along < length; ++along)
        scatter_row<From, T, kOverwrites>(indexed, level, from + along * x.stride(dim),
                                          indices + along * index.stride(dim), to,
                                          std::min(longest, level.size - start));
    }
  });
}

// The same sums in the same order, for values that come row by row.
template <class T>
class OrderedScatter final : public IndexedRows {
 public:
  OrderedScatter(const Indexing& indexing, const Array& x, const Array& index, const Array& out)
      : IndexedRows(indexing, x, index, out) {
    is_ordered = true;
  }

  Sweep sweep(size_t array) const override { return array == kIndexed ? Sweep{} : tiling_.sweep(array); }

  void run(int64_t begin, int64_t end, Addresses arrays) override {
    const Loop::Level level = tiling_.along_rows();
    const Indexed indexed = indexed_;
    for_rows(begin, end, arrays[kIndex], reinterpret_cast<T*>(arrays[kIndexed]),
             [&](const Loop::Offsets& offsets, int64_t count) {
               scatter_row<T, T, false>(indexed, level,
                                        reinterpret_cast<const T*>(arrays[kDirect]) + offsets[kDirect],
                                        reinterpret_cast<const int64_t*>(arrays[kIndex]) + offsets[kIndex],
                                        reinterpret_cast<T*>(arrays[kIndexed]) + offsets[kIndexed], count);
             });
  }
};

// Calls `body` with an unsigned integer of the size of an element, for a kernel that only moves them.
template <class Body>
auto with_bits_of(DType dtype, const Body& body) {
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
  with_bits_of(x.dtype(), [&]<class T>(T /*type*/) {
    Gather<T>(indexing, x, index, out).run_all(std::array{x.data(), index.data(), out.data()}.data());
  });
}

StageRef CpuBackend::gather_stage(const Indexing& indexing, const Array& x, const Array& index,
                                  const Array& out) {
  check_all(indexing, index, x.size(indexing.dim));
  return with_bits_of(
      x.dtype(), [&]<class T>(T /*type*/) { return StageRef::make<Gather<T>>(indexing, x, index, out); });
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

StageRef CpuBackend::scatter_add_stage(const Indexing& indexing, const Array& x, const Array& index,
                                       const Array& out) {
  constexpr int64_t kWidestRow = 256;  // threads share wider ones, which beats taking turns
  check_all(indexing, index, out.size(indexing.dim));
  if (indexing.overwrites || x.dtype() != out.dtype() || x.dtype() != compute_type(x.dtype()) ||
      x.numel() / x.size(indexing.dim) > kWidestRow)
    return {};
  return with_compute_type(x.dtype(), [&]<class T>(T /*type*/) {
    return StageRef::make<OrderedScatter<T>>(indexing, x, index, out);
  });
}

GRADUS_SIMD_END
