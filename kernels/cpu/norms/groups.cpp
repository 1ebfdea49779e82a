// An image is a batch norm whose channels pool their sums, and stays in the cache between its two passes.
#include <gradus/kernels/cpu/norms/channel_passes.h>
#include <gradus/kernels/cpu/norms/groups.h>
#include <gradus/kernels/rescaling.h>

#include <numeric>

GRADUS_SIMD_BEGIN
namespace {

bool are_groups(const RowNorm& norm, std::initializer_list<const Array*> arrays) {
  return norm.centres && !norm.weight.defined() && std::ranges::all_of(arrays, [&](const Array* each) {
           return each->dim() == 4 && norm.width == each->size(2) * each->size(3) && !each->is_contiguous() &&
                  each->dtype() == norm.statistics.dtype() && each->permuted({0, 3, 1, 2}).is_contiguous();
         });
}

template <class T>
struct Images {
  explicit Images(const Array& x)
      : count(x.size(0)), groups(x.size(1)), size(x.size(2)), layout{groups * size, x.size(3)} {}

  // Calls `body(image, affine)`. Threads share out the images if there are enough, and else each one's
  // blocks.
  void for_each(const auto& body) const {
    const auto some = [&](int64_t begin, int64_t end) {
      const Scratch<T> table(Affine<T>::kVectors * layout.channels);
      for (int64_t image = begin; image < end; ++image) body(image, Affine<T>(table.data(), layout.channels));
    };
    count >= 2 * detail::available_threads() ? parallel_for(count, 2 * elements(), some) : some(0, count);
  }

  int64_t elements() const { return layout.channels * layout.rows; }
  double total(const double* channels, int64_t group) const {
    return std::accumulate(channels + group * size, channels + (group + 1) * size, 0.0);
  }

  void set_statistics(const T* statistics, const Affine<T>& affine) const {
    for (int64_t c = 0; c < layout.channels; ++c)
      affine.set(c, statistics[c / size * 2], statistics[c / size * 2 + 1]);
  }

  int64_t count;
  int64_t groups;
  int64_t size;  // of a group, in channels
  ChannelColumns<T> layout;
};

template <class T>
bool normalise(const RowNorm& norm, const Array& x, const Array& out) {
  const Images<T> images(x);
  const int64_t channels = images.layout.channels;
  std::atomic<bool> is_in_range = true;
  images.for_each([&](int64_t image, const Affine<T>& affine) {
    const T* const values = x.data<T>() + image * images.elements();
    T* const statistics = norm.statistics.data<T>() + 2 * image * images.groups;
    const Array both = doubles(2 * channels);
    auto* const means = both.data<double>();
    double* const spreads = means + channels;
    moments(images.layout, values, means, spreads);
    for (int64_t group = 0; group < images.groups; ++group) {
      const double mean = images.total(means, group) / static_cast<double>(images.size);
      for (int64_t c = group * images.size; c < (group + 1) * images.size; ++c)
        spreads[c] += (means[c] - mean) * (means[c] - mean);
      const double variance = images.total(spreads, group) / static_cast<double>(images.size);
      if (rescaling_for<T>(variance + norm.eps) != 1) is_in_range = false;
      statistics[2 * group] = static_cast<T>(mean);
      statistics[2 * group + 1] = inverse_deviation_of(variance, norm.eps, T{1});
    }
    images.set_statistics(statistics, affine);
    for_all(images.layout, normalising(values, affine, out.data<T>() + image * images.elements()));
  });
  return is_in_range;
}

template <class T>
void take_gradient(const RowNorm& norm, const Array& grad, const Array& x, const Array& x_grad) {
  const Images<T> images(x);
  const int64_t channels = images.layout.channels;
  images.for_each([&](int64_t image, const Affine<T>& affine) {
    const int64_t first = image * images.elements();
    images.set_statistics(norm.statistics.data<T>() + 2 * image * images.groups, affine);
    const GradientSums<T, ChannelColumns<T>> sums(images.layout);
    sums.take_all(grad.data<T>() + first, x.data<T>() + first, affine);
    const Array totals = sums.totals();
    const Scratch<T> level(2 * channels);
    T* const slope = level.data() + channels;
    for (int64_t group = 0; group < images.groups; ++group) {
      const auto mean_of = [&](int64_t row) {
        return static_cast<T>(images.total(totals.data<double>() + row * channels, group) /
                              static_cast<double>(norm.width));
      };
      const int64_t c = group * images.size;
      std::fill_n(level.data() + c, images.size, mean_of(0));
      std::fill_n(slope + c, images.size, affine.to_normal[c] * mean_of(1));
    }
    for_all(images.layout, taking_input_gradient<T>(grad.data<T>() + first, x.data<T>() + first, affine,
                                                    level.data(), slope, x_grad.data<T>() + first));
  });
}

}  // namespace

bool try_groups(const RowNorm& norm, const Array& x, const Array& out) {
  return are_groups(norm, {&x, &out}) &&
         with_float_type(x.dtype(), [&]<class T>(T /*type*/) { return normalise<T>(norm, x, out); });
}

bool try_groups_backward(const RowNorm& norm, const Array& grad, const Array& x, const Array& x_grad) {
  if (!are_groups(norm, {&grad, &x, &x_grad})) return false;
  with_float_type(x.dtype(), [&]<class T>(T /*type*/) { take_gradient<T>(norm, grad, x, x_grad); });
  return true;
}

GRADUS_SIMD_END
