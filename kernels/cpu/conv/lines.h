// Convolution with the channels in the lanes, where sums over channels are too short for a matrix product.
// Each pixel adds up the taps that fall inside the image. Away from the edges, pixels have the same taps, so
// a few at a time share each load of a weight.
#pragma once

#include <gradus/kernels/cpu/cpu_backend.h>
#include <gradus/kernels/cpu/gemm/matrix_view.h>

#include <vector>

GRADUS_SIMD_BEGIN

inline constexpr int64_t kPixelsAtOnce = 4;

template <size_t kValue>
using Constant = std::integral_constant<size_t, kValue>;

/// Calls `body(channel, part, count)`, where `count` is a constant number of vectors.
template <class T, int64_t kVectorsAtOnce, class Body>
HWY_INLINE void for_channel_groups(int64_t c, int64_t channels, const Body& body) {
  for (; c + kVectorsAtOnce * kLanes<T> <= channels; c += kVectorsAtOnce * kLanes<T>)
    body(c, Whole{}, Constant<kVectorsAtOnce>{});
  if constexpr (kVectorsAtOnce > 1) {
    for_channel_groups<T, kVectorsAtOnce / 2>(c, channels, body);
  } else if (c < channels) {
    body(c, channels - c, Constant<1>{});
  }
}

/// What each position along one axis reads: offsets into the source and into the weights.
class Taps {
 public:
  struct Tap {
    int64_t source;
    int64_t weight;
  };

  /// `source_of(position, tap)` may fall outside the source.
  template <class SourceOf>
  Taps(const Array& target, const Array& source, const Array& weights, int64_t dim,
       const SourceOf& source_of) {
    for (int64_t position = 0; position < target.size(dim); ++position) {
      for (int64_t tap = 0; tap < weights.size(dim); ++tap) {
        const int64_t from = source_of(position, tap);
        if (from >= 0 && from < source.size(dim))
          taps_.push_back({from * source.stride(dim), tap * weights.stride(dim)});
      }
      starts_.push_back(taps_.size());
    }
  }

  std::span<const Tap> operator[](int64_t position) const {
    const size_t* const start = starts_.data() + position;
    return {taps_.data() + start[0], taps_.data() + start[1]};
  }

  /// Cuts the positions into runs that use the same weights. Those of a run are `step` apart.
  std::vector<Range> runs(int64_t step) const {
    std::vector<Range> runs;
    for (int64_t phase = 0; phase < step; ++phase)
      for (int64_t position = phase; position + 1 < std::ssize(starts_); position += step) {
        if (position == phase ||
            !std::ranges::equal((*this)[position], (*this)[position - step], {}, &Tap::weight, &Tap::weight))
          runs.push_back({position, 0});
        ++runs.back().count;
      }
    return runs;
  }

 private:
  std::vector<Tap> taps_;
  std::vector<size_t> starts_{0};
};

/// Brings an array into the cache, in order and a little at a time, ahead of loops that jump about in it.
template <class T>
class Prefetcher {
 public:
  Prefetcher(const Array& array, int64_t first)
      : data_(array.data<T>()), next_(first), size_(array.numel()) {}

  HWY_INLINE void advance(int64_t count) {
    constexpr int64_t kLine = 64 / sizeof(T);
    for (int64_t i = next_, end = std::min(next_ += count, size_); i < end; i += kLine)
      __builtin_prefetch(data_ + i, 0, 2);
  }

 private:
  const T* data_;
  int64_t next_;
  int64_t size_;
};

/// One row of the result, and all that its pixels read.
template <class T>
struct Line {
  const T* image;
  const T* filter;
  const T* bias;
  T* out;
  std::span<const Taps::Tap> row_taps;
  int64_t channels;     ///< of the result
  int64_t source_step;  ///< between the pixels of a run
  int64_t out_step;
};

enum class Direction : uint8_t { Forward, ToInput };

inline int64_t input_of(const ConvAxis& axis, int64_t output, int64_t tap) {
  return output * axis.stride + tap * axis.dilation - axis.pad_before;
}

inline int64_t output_of(const ConvAxis& axis, int64_t input, int64_t tap) {
  const int64_t distance = input - input_of(axis, 0, tap);
  return distance % axis.stride == 0 ? distance / axis.stride : -1;
}

/// Fills `out` by calls of `kernel.add_up<pixels, vectors at once>(line, position, column taps)`. The
/// `weights` are [.., .., KH, KW], laid out as the kernel likes.
template <class T, class Kernel>
void add_up_taps(const Kernel& kernel, Direction direction, const Convolution& conv, const Array& source,
                 const Array& weights, const T* bias, const Array& out) {
  const bool is_forward = direction == Direction::Forward;
  const auto source_of = is_forward ? input_of : output_of;
  // The source moves by the first when the position moves by the second.
  const int64_t source_step = is_forward ? conv.cols.stride : 1;
  const int64_t out_step = is_forward ? 1 : conv.cols.stride;
  const Taps rows(out, source, weights, 2,
                  [&](int64_t position, int64_t tap) { return source_of(conv.rows, position, tap); });
  const Taps cols(out, source, weights, 3,
                  [&](int64_t position, int64_t tap) { return source_of(conv.cols, position, tap); });
  const std::vector<Range> runs = cols.runs(std::min(out_step, out.size(3)));
  const int64_t channels = out.size(1);
  const int64_t source_per_line = source.stride(0) / out.size(2);
  const int64_t source_per_pixel = source_per_line / out.size(3);
  parallel_for(out.size(0) * out.size(2), out.size(3) * weights.numel() / 4, [&](int64_t begin, int64_t end) {
    for (int64_t index = begin; index < end; ++index) {
      const Line<T> line{.image = source.data<T>() + index / out.size(2) * source.stride(0),
                         .filter = weights.data<T>(),
                         .bias = bias,
                         .out = out.data<T>() + index * out.size(3) * channels,
                         .row_taps = rows[index % out.size(2)],
                         .channels = channels,
                         .source_step = source_step * source.size(1),
                         .out_step = out_step * channels};
      Prefetcher<T> later_rows(source, index * source_per_line + weights.size(2) * source.stride(2));
      for (const Range run : runs) {
        int64_t position = run.first;
        int64_t left = run.count;
        for (; left >= kPixelsAtOnce; left -= kPixelsAtOnce, position += kPixelsAtOnce * out_step) {
          later_rows.advance(kPixelsAtOnce * source_per_pixel);
          kernel.template add_up<kPixelsAtOnce, 2>(line, position, cols[position]);
        }
        for (; left > 0; --left, position += out_step) {
          later_rows.advance(source_per_pixel);
          kernel.template add_up<1, 4>(line, position, cols[position]);
        }
      }
    }
  });
}

GRADUS_SIMD_END
