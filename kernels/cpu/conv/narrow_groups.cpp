// A group with only a few filters cannot fill a vector, so neighbouring groups share one.
#include <gradus/kernels/cpu/conv/conv.h>
#include <gradus/kernels/cpu/conv/lines.h>

GRADUS_SIMD_BEGIN
namespace {

// How many groups fit side by side in so many lanes.
int64_t groups_within(int64_t lanes, const Convolution& conv, const Shape& weight) {
  int64_t count = std::max<int64_t>(lanes / std::max(weight[0] / conv.groups, weight[1]), 1);
  while (conv.groups % count != 0) --count;
  return count;
}

// The groups of one vector are a bundle. Each step of a sum hands every lane one channel of its own group, so
// the values of different groups never meet.
template <class T>
class Bundles {
 public:
  // `weight` is [groups, results, sources, KH, KW].
  Bundles(const Array& weight, int64_t groups_each)
      : count_(weight.size(0) / groups_each),
        depth_(weight.size(2)),
        sources_(groups_each * depth_),
        results_(groups_each * weight.size(1)),
        weights_(filled(empty({count_, depth_ * kLanes<T>, weight.size(3), weight.size(4)}, {2, 3, 0, 1},
                              weight.dtype(), weight.device()),
                        0)) {
    const int64_t width = weight.size(1);
    const Shape shape{count_, groups_each, width, depth_, weight.size(3), weight.size(4)};
    copy(weight.view(shape, {groups_each * weight.stride(0), weight.stride(0), weight.stride(1),
                             weight.stride(2), weight.stride(3), weight.stride(4)}),
         weights_.view(shape,
                       {depth_ * kLanes<T>, width, 1, kLanes<T>, weights_.stride(2), weights_.stride(3)}));
    for (int64_t step = 0; step < depth_; ++step)
      for (int64_t lane = 0; lane < results_; ++lane)
        picks_.data()[step * kLanes<T> + lane] = static_cast<Pick>(lane / width * depth_ + step);
  }

  const Array& weights() const { return weights_; }

  template <size_t kPixels, int64_t kVectors>
  HWY_INLINE void add_up(const Line<T>& line, int64_t position, std::span<const Taps::Tap> col_taps) const {
    int64_t first = 0;
    for (; first + kVectors <= count_; first += kVectors)
      add_up_bundles<kPixels, kVectors>(line, position, col_taps, first);
    for (; first < count_; ++first) add_up_bundles<kPixels, 1>(line, position, col_taps, first);
  }

 private:
  using Pick = hwy::MakeSigned<T>;

  template <size_t kPixels, size_t kCount>
  HWY_INLINE void add_up_bundles(const Line<T>& line, int64_t position, std::span<const Taps::Tap> col_taps,
                                 int64_t first) const {
    std::array<Vec<T>, kCount * kPixels> sums;
    const auto for_each_sum = [&](const auto& body) GRADUS_INLINE {
      GRADUS_UNROLL
      for (size_t i = 0; i < sums.size(); ++i)
        body(i, first + static_cast<int64_t>(i / kPixels), static_cast<int64_t>(i % kPixels));
    };
    for_each_sum([&](size_t i, int64_t bundle, int64_t /*pixel*/) GRADUS_INLINE {
      sums[i] = line.bias != nullptr ? load(line.bias + bundle * results_, results_) : 0;
    });
    for (const Taps::Tap row : line.row_taps) {
      for (const Taps::Tap col : col_taps) {
        const T* const from = line.image + row.source + col.source;
        const T* const filter = line.filter + row.weight + col.weight;
        std::array<Vec<T>, kCount * kPixels> values;
        for_each_sum([&](size_t i, int64_t bundle, int64_t pixel) GRADUS_INLINE {
          values[i] = load(from + pixel * line.source_step + bundle * sources_, sources_);
        });
        for (int64_t step = 0; step < depth_; ++step) {
          const auto pick = hn::SetTableIndices(kTag<T>, picks_.data() + step * kLanes<T>);
          for_each_sum([&](size_t i, int64_t bundle, int64_t /*pixel*/) GRADUS_INLINE {
            sums[i] = fma(Vec<T>(hn::TableLookupLanes(values[i].native, pick)),
                          load(filter + (bundle * depth_ + step) * kLanes<T>), sums[i]);
          });
        }
      }
    }
    for_each_sum([&](size_t i, int64_t bundle, int64_t pixel) GRADUS_INLINE {
      store(sums[i], line.out + position * line.channels + pixel * line.out_step + bundle * results_,
            results_);
    });
  }

  int64_t count_;
  int64_t depth_;
  int64_t sources_;  // the channels that a bundle reads
  int64_t results_;  // and writes
  Array weights_;
  std::array<Pick, kLanes<T> * kLanes<T>> picks_{};  // the lane that each lane reads, at each step
};

// `weight` as [groups, filters, channels, KH, KW].
Array by_group(const Array& weight, int64_t groups) {
  const int64_t filters = weight.size(0) / groups;
  return weight.view(
      {groups, filters, weight.size(1), weight.size(2), weight.size(3)},
      {filters * weight.stride(0), weight.stride(0), weight.stride(1), weight.stride(2), weight.stride(3)});
}

template <class T>
void forward(const Convolution& conv, const Array& x, const Array& weight, const Array& bias,
             const Array& out) {
  const Bundles<T> bundles(by_group(weight, conv.groups), groups_within(kLanes<T>, conv, weight.shape()));
  add_up_taps<T>(bundles, Direction::Forward, conv, x, bundles.weights(), bias.data<T>(), out);
}

template <class T>
void input_grad(const Convolution& conv, const Array& grad, const Array& weight, const Array& out) {
  const Bundles<T> bundles(by_group(weight, conv.groups).transposed(1, 2),
                           groups_within(kLanes<T>, conv, weight.shape()));
  add_up_taps<T>(bundles, Direction::ToInput, conv, grad, bundles.weights(), nullptr, out);
}

constexpr int64_t kWidestMerged = 2 * kLanes<float>;

// Merges groups into wider ones, and keeps the blocks on the diagonal of their gradient. Computing the others
// costs less than the idle lanes would.
void weight_grad(const Convolution& conv, const Array& grad, const Array& x, const Array& out) {
  const int64_t count = groups_within(kWidestMerged, conv, out.shape());
  const Convolution merged{conv.rows, conv.cols, conv.groups / count};
  const Array wide =
      empty({out.size(0), out.size(1) * count, out.size(2), out.size(3)}, out.dtype(), out.device());
  choose_for_wide_groups(merged, wide.shape(), grad).weight_grad(merged, grad, x, wide);
  const int64_t filters = out.size(0) / conv.groups;
  const auto blocks = [&](const Array& of, int64_t shift) {
    return of.view({merged.groups, count, filters, out.size(1), out.size(2), out.size(3)},
                   {count * filters * of.stride(0), filters * of.stride(0) + shift * of.stride(1),
                    of.stride(0), of.stride(1), of.stride(2), of.stride(3)});
  };
  copy(blocks(wide, out.size(1)), blocks(out, 0));
}

}  // namespace

std::optional<ConvAlgorithm> conv_narrow_groups(const Convolution& conv, const Shape& weight,
                                                const Array& output) {
  const bool repays_the_copy = output.numel() / output.size(1) >= 32;
  if (!repays_the_copy || weight[0] / conv.groups >= kLanes<float> ||
      groups_within(kWidestMerged, conv, weight) == 1)
    return std::nullopt;
  return with_float_type(output.dtype(), [&]<class T>(T /*type*/) {
    if (groups_within(kLanes<T>, conv, weight) > 1)
      return ConvAlgorithm{forward<T>, input_grad<T>, weight_grad};
    ConvAlgorithm algorithm = choose_for_wide_groups(conv, weight, output);
    algorithm.weight_grad = weight_grad;
    return algorithm;
  });
}

GRADUS_SIMD_END
