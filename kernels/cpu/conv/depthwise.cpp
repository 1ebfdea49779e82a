// Depthwise convolution: each channel has one filter of its own, so no sum runs over channels.
#include <gradus/kernels/cpu/conv/conv.h>
#include <gradus/kernels/cpu/conv/lines.h>

GRADUS_SIMD_BEGIN
namespace {

constexpr Dims kTapsThenChannels{1, 2, 3, 0};

template <class T, size_t kCount, class Part>
HWY_INLINE void add_products(std::array<Vec<T>, kCount>& sums, const T* a, const T* b, Part part) {
  GRADUS_UNROLL
  for (size_t v = 0; v < kCount; ++v)
    sums[v] = fma(load(a + v * kLanes<T>, part), load(b + v * kLanes<T>, part), sums[v]);
}

template <class T>
struct Depthwise {
  template <size_t kPixels, int64_t kVectors>
  HWY_INLINE static void add_up(const Line<T>& line, int64_t position, std::span<const Taps::Tap> col_taps) {
    for_channel_groups<T, kVectors>(0, line.channels, [&](int64_t c, auto part, auto count) GRADUS_INLINE {
      std::array<std::array<Vec<T>, count>, kPixels> sums;
      GRADUS_UNROLL
      for (size_t v = 0; v < count.value; ++v)
        sums[0][v] = line.bias != nullptr ? load(line.bias + c + v * kLanes<T>, part) : 0;
      GRADUS_UNROLL
      for (size_t i = 1; i < kPixels; ++i) sums[i] = sums[0];
      for (const Taps::Tap row : line.row_taps)
        for (const Taps::Tap col : col_taps) {
          const T* from = line.image + c + row.source + col.source;
          GRADUS_UNROLL
          for (auto& pixel : sums)
            add_products(pixel, std::exchange(from, from + line.source_step),
                         line.filter + c + row.weight + col.weight, part);
        }
      T* to = line.out + position * line.channels + c;
      GRADUS_UNROLL
      for (const auto& pixel : sums) {
        GRADUS_UNROLL
        for (size_t v = 0; v < count.value; ++v) store(pixel[v], to + v * kLanes<T>, part);
        to += line.out_step;
      }
    });
  }
};

template <class T>
void forward(const Convolution& conv, const Array& x, const Array& weight, const Array& bias,
             const Array& out) {
  add_up_taps<T>(Depthwise<T>{}, Direction::Forward, conv, x,
                 dense(weight, kTapsThenChannels, weight.dtype()), bias.data<T>(), out);
}

template <class T>
void input_grad(const Convolution& conv, const Array& grad, const Array& weight, const Array& out) {
  add_up_taps<T>(Depthwise<T>{}, Direction::ToInput, conv, grad,
                 dense(weight, kTapsThenChannels, weight.dtype()), nullptr, out);
}

// Adds one row of outputs' share to `sums`, which is [KH, KW, C].
template <class T>
void add_row_to_weight_grad(const Convolution& conv, const Array& grad, const Array& x, const Shape& weight,
                            int64_t line, T* sums) {
  const int64_t channels = grad.size(1);
  const int64_t step = conv.cols.stride * channels;
  const T* const grads = grad.data<T>() + line * grad.size(3) * channels;
  const T* const image = x.data<T>() + line / grad.size(2) * x.stride(0);
  const int64_t x_per_line = x.stride(0) / grad.size(2);
  Prefetcher<T> later_x(x, line * x_per_line + weight[2] * x.stride(2));
  Prefetcher<T> later_grads(grad, (line + 1) * grad.stride(2));
  const int64_t x_per_tap = x_per_line / (weight[2] * weight[3]);
  const int64_t grads_per_tap = grad.stride(2) / (weight[2] * weight[3]);
  for (int64_t j = 0; j < weight[3]; ++j) {
    const int64_t shift = input_of(conv.cols, 0, j);
    const int64_t first = ceil_div(std::max<int64_t>(-shift, 0), conv.cols.stride);
    const int64_t last =
        std::min(grad.size(3), ceil_div(std::max<int64_t>(x.size(3) - shift, 0), conv.cols.stride));
    for (int64_t i = 0; i < weight[2]; ++i) {
      const int64_t row = input_of(conv.rows, line % grad.size(2), i);
      later_x.advance(x_per_tap);
      later_grads.advance(grads_per_tap);
      if (row < 0 || row >= x.size(2)) continue;
      const int64_t origin = (row * x.size(3) + shift) * channels;
      T* const tap = sums + (i * weight[3] + j) * channels;
      for_channel_groups<T, 4>(0, channels, [&](int64_t c, auto part, auto count) GRADUS_INLINE {
        std::array<Vec<T>, count> row_sums;
        row_sums.fill(0);
        for (int64_t col = first; col < last; ++col)
          add_products(row_sums, grads + col * channels + c, image + (origin + col * step + c), part);
        GRADUS_UNROLL
        for (size_t v = 0; v < count.value; ++v)
          store(load(tap + c + v * kLanes<T>, part) + row_sums[v], tap + c + v * kLanes<T>, part);
      });
    }
  }
}

template <class T>
void weight_grad(const Convolution& conv, const Array& grad, const Array& x, const Array& out) {
  const int64_t lines = grad.size(0) * grad.size(2);
  const int64_t parts = std::clamp<int64_t>(lines * grad.size(3) / 128, 1, std::min<int64_t>(lines, 64));
  const Array sums =
      filled(empty({parts, out.size(2), out.size(3), out.size(0)}, out.dtype(), out.device()), 0);
  parallel_for(parts, lines / parts * grad.size(3) * out.numel() / 4, [&](int64_t begin, int64_t end) {
    for (int64_t part = begin; part < end; ++part)
      for (int64_t line = lines * part / parts; line < lines * (part + 1) / parts; ++line)
        add_row_to_weight_grad(conv, grad, x, out.shape(), line, sums.data<T>() + part * out.numel());
  });
  kernels::backend(out).reduce(Reducer::Sum, sums, out.permuted(kTapsThenChannels));
}

}  // namespace

std::optional<ConvAlgorithm> conv_depthwise(const Convolution& conv, const Shape& weight,
                                            const Array& output) {
  if (conv.groups == 1 || weight[1] != 1 || weight[0] != conv.groups) return std::nullopt;
  return with_float_type(output.dtype(), []<class T>(T /*type*/) {
    return ConvAlgorithm{forward<T>, input_grad<T>, weight_grad<T>};
  });
}

GRADUS_SIMD_END
