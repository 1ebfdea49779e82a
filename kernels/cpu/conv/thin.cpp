// A result with only a few channels, such as a picture, cannot fill a vector. Each column of the kernel then
// gets channels of its own, in a convolution that is one pixel wide. Shifting those along the row and adding
// them up gives the thin result.
#include <gradus/kernels/cpu/conv/conv.h>

GRADUS_SIMD_BEGIN
namespace {

// The dimension of the weight that is thin.
enum Side : uint8_t { kFilters = 0, kChannels = 1 };

template <class T>
class Stacked {
 public:
  Stacked(const Convolution& original, const Array& kernel, Side side)
      : conv{original.rows, {}},
        kernel_(kernel.shape()),
        side_(side),
        step_(original.cols.stride),
        tap_step_(side == kChannels ? original.cols.dilation : -original.cols.dilation),
        origin_(side == kChannels ? -original.cols.pad_before : original.cols.pad_before) {
    Shape shape = kernel_;
    shape[side] *= std::exchange(shape[3], 1);
    weight = empty(shape, detail::channels_last(4), kernel.dtype(), kernel.device());
  }

  // `weight` in the original's shape.
  Array kernel() const {
    return weight.view(kernel_, {weight.stride(0), weight.stride(1), weight.stride(2),
                                 kernel_[side_] * weight.stride(side_)});
  }

  // Room for what stands in for `thin`, when the image on the convolution's other side is `other`.
  Array wide_like(const Array& thin, const Array& other) const {
    return empty({thin.size(0), weight.size(side_), thin.size(2), other.size(3)}, detail::channels_last(4),
                 thin.dtype(), thin.device());
  }

  // `bias` may be null.
  void fold(const Array& wide, const T* bias, const Array& thin) const {
    for_each_row(wide, thin, [&](T* wide_row, T* thin_row) {
      const int64_t channels = thin.size(1);
      for (int64_t c = 0; c < channels; ++c)
        for (int64_t i = 0; i < thin.size(3); ++i) thin_row[i * channels + c] = bias != nullptr ? bias[c] : 0;
      for_each_pair(wide, thin, [=](int64_t from, int64_t to) { thin_row[to] += wide_row[from]; });
    });
  }

  Array unfolded(const Array& thin, const Array& other) const {
    Array wide = wide_like(thin, other);
    for_each_row(wide, thin, [&](T* wide_row, T* thin_row) {
      std::fill_n(wide_row, wide.size(3) * wide.size(1), T{0});
      for_each_pair(wide, thin, [=](int64_t to, int64_t from) { wide_row[to] = thin_row[from]; });
    });
    return wide;
  }

  Convolution conv;
  Array weight;

 private:
  template <class Body>
  static void for_each_row(const Array& wide, const Array& thin, const Body& body) {
    const int64_t wide_row = wide.size(3) * wide.size(1);
    const int64_t thin_row = thin.size(3) * thin.size(1);
    parallel_for(thin.size(0) * thin.size(2), 4 * wide_row, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row)
        body(wide.data<T>() + row * wide_row, thin.data<T>() + row * thin_row);
    });
  }

  // Calls `body(position in a wide row, position in a thin row)` for those that belong together.
  template <class Body>
  void for_each_pair(const Array& wide, const Array& thin, const Body& body) const {
    const int64_t channels = thin.size(1);
    const int64_t stacked = wide.size(1);
    for (int64_t tap = 0; tap < kernel_[3]; ++tap) {
      const int64_t shift = origin_ + tap * tap_step_;  // wide pixel i goes with thin pixel i * step + shift
      const int64_t first = ceil_div(std::max<int64_t>(-shift, 0), step_);
      const int64_t end = std::min(ceil_div(std::max<int64_t>(thin.size(3) - shift, 0), step_), wide.size(3));
      for (int64_t c = 0; c < channels; ++c)
        for (int64_t i = first; i < end; ++i)
          body(i * stacked + tap * channels + c, (i * step_ + shift) * channels + c);
    }
  }

  Shape kernel_;
  Side side_;
  int64_t step_;
  int64_t tap_step_;
  int64_t origin_;
};

template <class T>
Stacked<T> stack(const Convolution& conv, const Array& weight, Side side) {
  Stacked<T> stacked(conv, weight, side);
  copy(weight, stacked.kernel());
  return stacked;
}

template <class T>
void forward_to_few(const Convolution& conv, const Array& x, const Array& weight, const Array& bias,
                    const Array& out) {
  const Stacked<T> stacked = stack<T>(conv, weight, kFilters);
  const Array wide = stacked.wide_like(out, x);
  conv_by_gemm(x.dtype()).forward(stacked.conv, x, stacked.weight, {}, wide);
  stacked.fold(wide, bias.data<T>(), out);
}

template <class T>
void input_grad_from_few(const Convolution& conv, const Array& grad, const Array& weight, const Array& out) {
  if (!is_finite(weight)) return conv_tap_by_tap().input_grad(conv, grad, weight, out);
  const Stacked<T> stacked = stack<T>(conv, weight, kFilters);
  conv_by_gemm(out.dtype()).input_grad(stacked.conv, stacked.unfolded(grad, out), stacked.weight, out);
}

template <class T>
void weight_grad_of_few(const Convolution& conv, const Array& grad, const Array& x, const Array& out) {
  const Stacked<T> stacked(conv, out, kFilters);
  conv_by_gemm(x.dtype()).weight_grad(stacked.conv, stacked.unfolded(grad, x), x, stacked.weight);
  if (!is_finite(stacked.weight) && !is_finite(x)) return conv_tap_by_tap().weight_grad(conv, grad, x, out);
  copy(stacked.kernel(), out);
}

template <class T>
void input_grad_to_few(const Convolution& conv, const Array& grad, const Array& weight, const Array& out) {
  const Stacked<T> stacked = stack<T>(conv, weight, kChannels);
  const Array wide = stacked.wide_like(out, grad);
  conv_by_gemm(out.dtype()).input_grad(stacked.conv, grad, stacked.weight, wide);
  stacked.fold(wide, nullptr, out);
}

}  // namespace

std::optional<ConvAlgorithm> conv_thin(const Convolution& conv, const Shape& weight, const Array& output) {
  if (conv.groups != 1 || weight[3] == 1) return std::nullopt;
  return with_float_type(output.dtype(), [&]<class T>(T /*type*/) -> std::optional<ConvAlgorithm> {
    // The sums must be long enough to pay for the shifting.
    const auto is_thin = [&](Side side) {
      return 2 * weight[side] < kLanes<T> && weight[1 - side] * weight[2] >= 3 * weight[side];
    };
    const bool has_few_filters = is_thin(kFilters) && conv.cols.stride == 1;
    if (!has_few_filters && !is_thin(kChannels)) return std::nullopt;
    ConvAlgorithm algorithm = conv_by_gemm(dtype_of<T>());
    if (has_few_filters) algorithm = {forward_to_few<T>, input_grad_from_few<T>, weight_grad_of_few<T>};
    if (is_thin(kChannels)) algorithm.input_grad = input_grad_to_few<T>;
    return algorithm;
  });
}

GRADUS_SIMD_END
