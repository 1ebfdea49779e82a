// Batch norm. Forward and backward each take two passes: one for the channels' sums, block by block,
// and one to apply them.
#include <gradus/kernels/cpu/channel_layouts.h>
#include <gradus/kernels/float_format.h>
#include <gradus/kernels/rescaling.h>

#include <algorithm>
#include <tuple>
#include <utility>

GRADUS_SIMD_BEGIN
namespace {

template <class T>
struct Pair {
  Vec<T> a;
  Vec<T> b;
};

template <class Layout, class Body>
void for_blocks(const Layout& layout, const Body& body) {
  parallel_for(layout.blocks(), layout.size_of(0) * layout.channels, [&](int64_t begin, int64_t end) {
    for (int64_t block = begin; block < end; ++block) body(block);
  });
}

Array doubles(int64_t count) { return filled(empty(count, DType::Float64, Device::cpu()), 0); }

// Each block is measured from its own first element, so nothing cancels far from zero. Blocks are
// then merged by Chan's formula.
template <class T, class Layout>
void moments(const Layout& layout, const T* x, double* mean, double* variance) {
  const int64_t channels = layout.channels;
  const Scratch<T> table(3 * channels * layout.blocks());
  for_blocks(layout, [&](int64_t block) {
    T* const origin = &table[3 * channels * block];
    const T* const first = x + layout.first_of(block, 0);
    const int64_t step = layout.first_of(0, 1);
    for (int64_t c = 0; c < channels; ++c) origin[c] = first[c * step];
    const auto offsets = [=](int64_t i, auto part, auto channel) GRADUS_INLINE {
      read_ahead(x + i);
      const Vec<T> offset = load(x + i, part) - channel(origin);
      return Pair<T>{offset, offset};
    };
    layout.add_up(block, offsets, origin + channels, origin + 2 * channels);
  });
  double seen = 0;
  for (int64_t block = 0; block < layout.blocks(); ++block) {
    const auto count = static_cast<double>(layout.size_of(block));
    const double share = count / (seen + count);
    const double per_element = 1 / count;
    const T* const origin = &table[3 * channels * block];
    const T* const sum = origin + channels;
    const T* const squares = sum + channels;
    for (int64_t c = 0; c < channels; ++c) {
      const double offset = sum[c] * per_element;
      const double gap = origin[c] + offset - mean[c];
      mean[c] += gap * share;
      variance[c] += squares[c] - sum[c] * offset + gap * gap * seen * share;
    }
    seen += count;
  }
  for (int64_t c = 0; c < channels; ++c) variance[c] = std::max(variance[c] / seen, 0.0);
}

// Float64 vectors of each channel's mean and variance.
std::pair<Array, Array> moments_of(const Array& x) {
  const Array means = doubles(x.size(1));
  const Array variances = doubles(x.size(1));
  if (x.numel() > 0) {
    with_channel_layout(x, [&]<class T>(T /*type*/, const auto& layout, const Dims& order) {
      moments(layout, dense(x, order, dtype_of<T>()).template data<T>(), means.data<double>(),
              variances.data<double>());
    });
  }
  return {means, variances};
}

Array times_each_channel(const Array& x, const Array& factors) {
  Shape shape = detail::repeated(x.dim(), 1);
  shape[1] = x.size(1);
  Array product = empty_like(x, factors.dtype());
  map(Formula::Mul, {x, *factors.reshaped(shape)}, product);
  return product;
}

template <class T>
void measure_channels(const Array& x, double eps, const Array& mean, const Array& variance,
                      const Array& inverse_deviation) {
  const int64_t channels = x.size(1);
  auto [means, variances] = moments_of(x);
  const Array factors = empty(channels, dtype_of<T>(), Device::cpu());
  T* const factor = factors.data<T>();
  for (int64_t c = 0; c < channels; ++c)
    factor[c] = rescaling_for<T>(variances.template data<double>()[c] + eps);
  if (std::count(factor, factor + channels, T{1}) != channels)
    std::tie(means, variances) = moments_of(times_each_channel(x, factors));
  for (int64_t c = 0; c < channels; ++c) {
    const double scaled = variances.template data<double>()[c];
    const double unit = 1 / factor[c];
    mean.data<T>()[c * mean.stride(0)] = static_cast<T>(means.template data<double>()[c] * unit);
    variance.data<double>()[c * variance.stride(0)] = scaled * unit * unit;
    inverse_deviation.data<T>()[c * inverse_deviation.stride(0)] =
        inverse_deviation_of(scaled, eps, factor[c]);
  }
}

// The kernels work on half of x - mean, which fits where the whole may not.
enum Coefficient : int64_t { kOffset, kToNormal, kToOutput, kScale, kBias, kCoefficients };

// A ChannelNorm as a dense vector for each Coefficient.
template <class T>
Array coefficients(const ChannelNorm& norm) {
  const int64_t channels = norm.mean.numel();
  Array table = empty({int64_t{kCoefficients}, channels}, dtype_of<T>(), Device::cpu());
  T* const rows = table.data<T>();
  for (int64_t c = 0; c < channels; ++c) {
    const auto own = [&](const Array& vector) { return vector.data<T>()[c * vector.stride(0)]; };
    const T scale = own(norm.inverse_deviation) * (norm.weight.defined() ? own(norm.weight) : 1);
    rows[kOffset * channels + c] = -own(norm.mean) / 2;
    rows[kToNormal * channels + c] = 2 * own(norm.inverse_deviation);
    rows[kToOutput * channels + c] = 2 * scale;
    rows[kScale * channels + c] = scale;
    rows[kBias * channels + c] = norm.bias.defined() ? own(norm.bias) : 0;
  }
  return table;
}

template <class T>
struct Affine {
  Affine(const Array& table, bool relu, DType result)
      : offset(row(table, kOffset)),
        to_normal(row(table, kToNormal)),
        to_output(row(table, kToOutput)),
        scale(row(table, kScale)),
        bias(row(table, kBias)),
        then_relu(relu),
        vanishing(static_cast<T>(FloatFormat(result).vanishing())) {}

  static const T* row(const Array& table, Coefficient which) {
    return table.data<T>() + which * table.size(1);
  }

  HWY_INLINE Vec<T> half_distance(Vec<T> x, const auto& channel) const {
    return fma(x, Vec<T>(0.5), channel(offset));
  }

  HWY_INLINE Vec<T> output(Vec<T> half, const auto& channel) const {
    const Vec<T> y = fma(half, channel(to_output), channel(bias));
    return then_relu ? select(y < 0, Vec<T>(0), y) : y;
  }

  // Computing the output again is cheaper than reading it.
  HWY_INLINE Vec<T> grad_before_relu(Vec<T> grad, Vec<T> half, const auto& channel) const {
    return then_relu ? select(fma(half, channel(to_output), channel(bias)) <= vanishing, Vec<T>(0), grad)
                     : grad;
  }

  const T* offset;
  const T* to_normal;
  const T* to_output;
  const T* scale;
  const T* bias;
  bool then_relu;
  T vanishing;  // an output up to this was stored as zero
};

template <class T, class Layout>
void normalise(const Layout& layout, const T* x, const Affine<T>& norm, T* out) {
  for_blocks(layout, [&](int64_t block) {
    layout.for_each(block, [=](int64_t i, auto part, auto channel) GRADUS_INLINE {
      store(norm.output(norm.half_distance(load(x + i, part), channel), channel), out + i, part);
    });
  });
}

// The same on channels-last arrays. Its positions are the pixels.
template <class T>
class NormalisePixels final : public Stage {
 public:
  NormalisePixels(const Array& x, const ChannelNorm& norm) : norm_(norm), layout_{x.size(1), x.numel() / x.size(1)} {
    positions = layout_.rows;
    elements = x.numel();
  }

  Sweep sweep(size_t array) const override {
    return array == 0 || array == kOut ? Sweep{positions, layout_.channels, layout_.channels} : Sweep{};
  }

  void start() override { affine_.emplace(table_ = coefficients<T>(norm_), norm_.then_relu, dtype_of<T>()); }

  void run(int64_t begin, int64_t end, Addresses arrays) override {
    const auto* const x = reinterpret_cast<const T*>(arrays[0]);
    auto* const out = reinterpret_cast<T*>(arrays[kOut]);
    layout_.for_rows(begin, end - begin, [x, out, norm = *affine_](int64_t i, auto part, auto channel) GRADUS_INLINE {
      store(norm.output(norm.half_distance(load(x + i, part), channel), channel), out + i, part);
    });
  }

 private:
  static constexpr size_t kOut = 5;  // after the norm's four vectors

  const ChannelNorm& norm_;
  ChannelColumns<T> layout_;
  Array table_;
  std::optional<Affine<T>> affine_;
};

// Adds each channel's sums of grad * normal and of grad.
template <class T, class Layout>
void add_gradient_sums(const Layout& layout, const T* grad, const T* x, const Affine<T>& norm,
                       double* products, double* sums) {
  const int64_t channels = layout.channels;
  const Scratch<T> table(2 * channels * layout.blocks());
  const auto terms = [=](int64_t i, auto part, auto channel) GRADUS_INLINE {
    read_ahead(x + i);
    read_ahead(grad + i);
    const Vec<T> half = norm.half_distance(load(x + i, part), channel);
    return Pair<T>{norm.grad_before_relu(load(grad + i, part), half, channel),
                   half * channel(norm.to_normal)};
  };
  for_blocks(layout, [&](int64_t block) {
    layout.add_up(block, terms, &table[2 * channels * block], &table[2 * channels * block + channels]);
  });
  for (const T* row = table.data(); row != &table[2 * channels * layout.blocks()]; row += 2 * channels) {
    for (int64_t c = 0; c < channels; ++c) sums[c] += row[c];
    for (int64_t c = 0; c < channels; ++c) products[c] += row[channels + c];
  }
}

// With batch statistics, it is scale * (grad - mean(grad) - normal * mean(grad * normal)).
template <class T, class Layout>
void input_gradient(const Layout& layout, const T* grad, const T* x, const Affine<T>& norm, const T* level,
                    const T* slope, T* out) {
  for_blocks(layout, [&](int64_t block) {
    layout.for_each(block, [=](int64_t i, auto part, auto channel) GRADUS_INLINE {
      const Vec<T> half = norm.half_distance(load(x + i, part), channel);
      Vec<T> g = norm.grad_before_relu(load(grad + i, part), half, channel);
      if (level != nullptr) g = g - fma(half, channel(slope), channel(level));
      store(g * channel(norm.scale), out + i, part);
    });
  });
}

}  // namespace

void CpuBackend::channel_moments(const Array& x, double eps, const Array& mean, const Array& variance,
                                 const Array& inverse_deviation) {
  with_float_type(x.dtype(), [&]<class T>(T /*type*/) {
    measure_channels<T>(x, eps, mean, variance, inverse_deviation);
  });
}

void CpuBackend::batch_norm(const Array& x, const ChannelNorm& norm, const Array& out) {
  if (x.numel() == 0) return;
  const DType dtype = compute_type(x.dtype());
  with_channel_layout(x, [&]<class T>(T /*type*/, const auto& layout, const Dims& order) {
    const Array table = coefficients<T>(norm);
    const DenseOutput result(out, order, dtype);
    normalise(layout, dense(x, order, dtype).data<T>(), Affine<T>(table, norm.then_relu, x.dtype()),
              result->data<T>());
    result.commit();
  });
}

StageRef CpuBackend::batch_norm_stage(const Array& x, const ChannelNorm& norm, const Array& out) {
  if (x.dtype() != compute_type(x.dtype()) || out.dtype() != x.dtype() || x.size(1) < 4 || !out.has_layout_of(x) ||
      !x.permuted(detail::channels_last(x.dim())).is_contiguous())
    return {};
  return with_float_type(x.dtype(), [&]<class T>(T /*type*/) { return StageRef::make<NormalisePixels<T>>(x, norm); });
}

void CpuBackend::batch_norm_backward(const Array& grad, const Array& x, const ChannelNorm& norm,
                                     bool batch_statistics, const Array& x_grad, const Array& weight_grad,
                                     const Array& bias_grad) {
  if (x.numel() == 0) return fill(0, weight_grad), fill(0, bias_grad);
  const DType dtype = compute_type(x.dtype());
  const Array products = doubles(x.size(1));
  const Array sums = doubles(x.size(1));
  with_channel_layout(x, [&]<class T>(T /*type*/, const auto& layout, const Dims& order) {
    const Array inputs = dense(x, order, dtype);
    const Array grads = dense(grad, order, dtype);
    const Array table = coefficients<T>(norm);
    const Affine<T> affine(table, norm.then_relu, x.dtype());
    add_gradient_sums(layout, grads.data<T>(), inputs.data<T>(), affine, products.data<double>(),
                      sums.data<double>());
    copy(products, weight_grad);
    copy(sums, bias_grad);
    if (!x_grad.defined()) return;

    const Scalar per_element = static_cast<double>(x.size(1)) / static_cast<double>(x.numel());
    const Array level = empty(x.size(1), dtype, Device::cpu());
    const Array slope = empty_like(level);
    kernels::map(Formula::Mul, {sums, per_element}, level);
    kernels::map(Formula::MaskedScale, {table.selected(0, kToNormal), weight_grad, per_element}, slope);
    const DenseOutput result(x_grad, order, dtype);
    input_gradient(layout, grads.data<T>(), inputs.data<T>(), affine,
                   batch_statistics ? level.data<T>() : nullptr, slope.data<T>(), result->data<T>());
    result.commit();
  });
}

GRADUS_SIMD_END
