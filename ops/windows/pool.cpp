// Once the winners are known, all pooling is a linear map: `collect`, whose transpose is `spread`.
#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/elementwise/compare.h>
#include <gradus/ops/reduce/reduce.h>
#include <gradus/ops/shape/internal/axis.h>
#include <gradus/ops/shape/join.h>
#include <gradus/ops/shape/pad.h>
#include <gradus/ops/shape/views.h>
#include <gradus/ops/windows/internal/images.h>
#include <gradus/ops/windows/pool.h>

namespace gradus {
namespace {

using kernels::PoolAxis;
using kernels::Pooling;
using kernels::PoolKind;

Array empty_output(const Pooling& pooling, const Array& x) {
  return detail::empty_images({x.size(0), x.size(1), pooling.rows.output, pooling.cols.output}, x);
}

Tensor spread(const Pooling& pooling, const Tensor& grad, const Tensor& winners);

// Records `y` as each window's average, or else as its element at `winners`.
Tensor record_pooling(const char* op, const Pooling& pooling, Array y, const Tensor& x,
                      const Tensor& winners) {
  return record(op, wrap(std::move(y)), {x, saved(winners)}, [pooling](Backward& b) {
    b.give(0, spread(pooling, b.grad(), pooling.kind == PoolKind::Average ? Tensor{} : b.input(1)));
  });
}

Tensor collect(const char* op, const Pooling& pooling, const Tensor& x, const Tensor& winners) {
  Array out = empty_output(pooling, array_of(x));
  kernels::backend(out).pool_gather(pooling, array_of(x), detail::optional_array(winners), out);
  return record_pooling(op, pooling, std::move(out), x, winners);
}

Tensor spread(const Pooling& pooling, const Tensor& grad, const Tensor& winners) {
  const Array& values = array_of(grad);
  Array out =
      detail::empty_images({values.size(0), values.size(1), pooling.rows.input, pooling.cols.input}, values);
  kernels::backend(out).pool_scatter(pooling, values, detail::optional_array(winners), out);
  return record("pooling's gradient", wrap(std::move(out)), {grad, saved(winners)}, [pooling](Backward& b) {
    b.give(0,
           collect("pooling", pooling, b.grad(), pooling.kind == PoolKind::Average ? Tensor{} : b.input(1)));
  });
}

// For Ties::All. Each position of the window is a strided slice of the padded input.
Tensor spread_to_all_ties(const Pooling& pooling, const Tensor& grad, const Tensor& x, const Tensor& y) {
  const auto overhang = [](const PoolAxis& axis) {
    return (axis.output - 1) * axis.stride + (axis.size - 1) * axis.dilation + 1 - axis.input - axis.padding;
  };
  const auto& [kind, rows, cols, count_include_pad, divisor] = pooling;
  const Tensor padded = pad(values_of(x), {cols.padding, overhang(cols), rows.padding, overhang(rows)});
  Tensor total;
  for (int64_t i = 0; i < rows.size; ++i) {
    const detail::Slice row{2, i * rows.dilation, rows.output, rows.stride};
    const Array band = row.of(array_of(padded));
    for (int64_t j = 0; j < cols.size; ++j) {
      const detail::Slice col{3, j * cols.dilation, cols.output, cols.stride};
      const Tensor tap = wrap(col.of(band));
      const Tensor share = where((tap == y) + (tap != tap), grad, 0);
      const Tensor placed = embed(embed(share, band.shape(), col), padded.shape(), row);
      total = total.defined() ? total + placed : placed;
    }
  }
  return pad(total, {-cols.padding, -overhang(cols), -rows.padding, -overhang(rows)});
}

Tensor pool(const char* op, const Pooling& pooling, const Tensor& x, Ties ties = Ties::First) {
  const Array& images = array_of(x);
  if (images.dim() == 3) return squeeze(pool(op, pooling, unsqueeze(x, 0), ties), 0);
  if (pooling.kind == PoolKind::Average) return collect(op, pooling, x, {});

  Array out = empty_output(pooling, images);
  const int64_t positions = pooling.rows.max_count() * pooling.cols.max_count();
  GRADUS_CHECK(positions <= INT32_MAX, "{}: a window of {} positions is past the limit of 2^31", op,
               positions);
  const bool needs_winners = ties == Ties::First && detail::is_recorded({x});
  Array winners =
      needs_winners ? kernels::empty_like(out, positions <= 256 ? DType::UInt8 : DType::Int32) : Array{};
  kernels::backend(out).pool_extremes(pooling, images, out, winners);
  if (needs_winners) return record_pooling(op, pooling, std::move(out), x, wrap(std::move(winners)));
  return record(op, wrap(std::move(out)), {saved(x)}, save_output, [pooling](Backward& b) {
    b.give(0, spread_to_all_ties(pooling, b.grad(), b.input(0), b.output()));
  });
}

Size2 image_size(const char* op, const Tensor& x) {
  const Shape& shape = detail::image_array(x, op).shape();
  const Size2 size{shape[shape.size() - 2], shape.back()};
  GRADUS_CHECK(size.height > 0 && size.width > 0, "{}: the images {} are empty", op, shape);
  return size;
}

PoolAxis sliding_axis(PoolAxis axis, bool ceil_mode) {
  const int64_t room = axis.input + 2 * axis.padding - (axis.size - 1) * axis.dilation - 1;
  const int64_t rounded = ceil_mode ? room + axis.stride - 1 : room;
  axis.output = rounded < 0 ? 0 : rounded / axis.stride + 1;
  // A window that hangs over the edge must start inside the input.
  const int64_t last_start = (axis.output - 1) * axis.stride;
  if (last_start > room && last_start >= axis.input + axis.padding) --axis.output;
  return axis;
}

Pooling sliding(const char* op, PoolKind kind, const Tensor& x, Size2 window, const MaxPoolOptions& options) {
  const Size2 input = image_size(op, x);
  const Size2 stride = options.stride.value_or(window);
  const Size2 padding = options.padding;
  const Size2 dilation = options.dilation;
  detail::check_range(op, "window", window, 1);
  detail::check_range(op, "stride", stride, 1);
  detail::check_range(op, "padding", padding, 0);
  detail::check_range(op, "dilation", dilation, 1);
  const Pooling pooling{
      kind,
      sliding_axis({input.height, 0, window.height, stride.height, padding.height, dilation.height},
                   options.ceil_mode),
      sliding_axis({input.width, 0, window.width, stride.width, padding.width, dilation.width},
                   options.ceil_mode)};
  GRADUS_CHECK(pooling.rows.output > 0 && pooling.cols.output > 0,
               "{}: the window {}, with dilation {}, is larger than the input {}, with padding {}", op,
               window, dilation, x.shape(), padding);
  return pooling;
}

Tensor adaptive(const char* op, PoolKind kind, const Tensor& x, Size2 output) {
  const OpScope scope(op);
  const Size2 input = image_size(op, x);
  detail::check_range(op, "output size", output, 1);
  if (kind == PoolKind::Average && output == 1) return mean(x, {-2, -1}, {.keepdim = true});
  return pool(op, {kind, {input.height, output.height}, {input.width, output.width}}, x);
}

int64_t sequence_length(const char* op, const Tensor& x) {
  const Shape& shape = detail::sequence_array(x, op).shape();
  GRADUS_CHECK(shape.back() > 0, "{}: the sequences {} are empty", op, shape);
  return shape.back();
}

PoolAxis sliding_1d(const char* op, const Tensor& x, int64_t window, const MaxPool1dOptions& options) {
  const int64_t length = sequence_length(op, x);
  const int64_t stride = options.stride.value_or(window);
  detail::check_range(op, "window", window, 1);
  detail::check_range(op, "stride", stride, 1);
  detail::check_range(op, "padding", options.padding, 0);
  detail::check_range(op, "dilation", options.dilation, 1);
  const PoolAxis axis =
      sliding_axis({length, 0, window, stride, options.padding, options.dilation}, options.ceil_mode);
  GRADUS_CHECK(axis.output > 0,
               "{}: the window {}, with dilation {}, is larger than the input {}, with padding {}", op,
               window, options.dilation, x.shape(), options.padding);
  return axis;
}

// A sequence is an image of one row.
Tensor pool_1d(const char* op, PoolKind kind, const Tensor& x, const PoolAxis& axis,
               bool count_include_pad = true) {
  return squeeze(pool(op, {kind, {1, 1, 1}, axis, count_include_pad}, unsqueeze(x, -2)), -2);
}

Tensor adaptive_1d(const char* op, PoolKind kind, const Tensor& x, int64_t output) {
  const OpScope scope(op);
  detail::check_range(op, "output size", output, 1);
  return pool_1d(op, kind, x, {sequence_length(op, x), output});
}

}  // namespace

Tensor max_pool2d(const Tensor& x, Size2 window, const MaxPoolOptions& options) {
  const OpScope scope("max_pool2d");
  return pool("max_pool2d", sliding("max_pool2d", PoolKind::Max, x, window, options), x, options.ties);
}

Tensor min_pool2d(const Tensor& x, Size2 window, const MaxPoolOptions& options) {
  const OpScope scope("min_pool2d");
  return pool("min_pool2d", sliding("min_pool2d", PoolKind::Min, x, window, options), x, options.ties);
}

Tensor avg_pool2d(const Tensor& x, Size2 window, const AvgPoolOptions& options) {
  const OpScope scope("avg_pool2d");
  GRADUS_CHECK(options.divisor_override != 0, "avg_pool2d: the divisor_override is 0");
  Pooling pooling =
      sliding("avg_pool2d", PoolKind::Average, x, window,
              {.stride = options.stride, .padding = options.padding, .ceil_mode = options.ceil_mode});
  pooling.count_include_pad = options.count_include_pad;
  pooling.divisor_override = options.divisor_override.value_or(0);
  return pool("avg_pool2d", pooling, x);
}

Tensor adaptive_max_pool2d(const Tensor& x, Size2 output) {
  return adaptive("adaptive_max_pool2d", PoolKind::Max, x, output);
}

Tensor adaptive_min_pool2d(const Tensor& x, Size2 output) {
  return adaptive("adaptive_min_pool2d", PoolKind::Min, x, output);
}

Tensor adaptive_avg_pool2d(const Tensor& x, Size2 output) {
  return adaptive("adaptive_avg_pool2d", PoolKind::Average, x, output);
}

Tensor max_pool1d(const Tensor& x, Integer window, const MaxPool1dOptions& options) {
  const OpScope scope("max_pool1d");
  return pool_1d("max_pool1d", PoolKind::Max, x, sliding_1d("max_pool1d", x, window, options));
}

Tensor avg_pool1d(const Tensor& x, Integer window, const AvgPool1dOptions& options) {
  const OpScope scope("avg_pool1d");
  const PoolAxis axis =
      sliding_1d("avg_pool1d", x, window, {options.stride, options.padding, 1, options.ceil_mode});
  return pool_1d("avg_pool1d", PoolKind::Average, x, axis, options.count_include_pad);
}

Tensor adaptive_max_pool1d(const Tensor& x, Integer output) {
  return adaptive_1d("adaptive_max_pool1d", PoolKind::Max, x, output);
}

Tensor adaptive_avg_pool1d(const Tensor& x, Integer output) {
  return adaptive_1d("adaptive_avg_pool1d", PoolKind::Average, x, output);
}

}  // namespace gradus
