// 3x3 and 5x5 convolution by Winograd's method: 36 multiplications for a 4x4 or 2x2 tile of outputs,
// in place of 144 or 100. In the transformed domain the sum over channels is 36 matrix products.
// The smaller factor, tiles or filters, is transformed once and shared. Each thread transforms the
// other block by block, so that it never leaves the cache. Magnitudes that are noted on the way tell
// afterwards which results have taken on an error from outside their window.
#include <gradus/kernels/cpu/conv/conv.h>
#include <gradus/kernels/cpu/conv/winograd_filter_grads.h>
#include <gradus/kernels/cpu/conv/winograd_outputs.h>

GRADUS_SIMD_BEGIN
namespace winograd {
namespace {

constexpr int64_t kCostOfATransform = 64;  // for one channel, in parallel_for's units

int64_t tile_side(int64_t kernel) { return 7 - kernel; }

Tiles output_tiles(const Array& y, int64_t kernel) {
  const int64_t side = tile_side(kernel);
  return {y, ceil_div(y.size(2), side), ceil_div(y.size(3), side), side};
}

// The length of equal blocks that cover `size`, with none longer than `longest`.
int64_t even_block(int64_t size, int64_t longest) { return ceil_div(size, ceil_div(size, longest)); }

// Block `index` of those that cover `size`.
Range block_of(int64_t index, int64_t length, int64_t size) {
  return {index * length, std::min(length, size - index * length)};
}

struct Factor {
  const Matrices& matrices;
  Range rows;
  Range cols;
};

// out = a b, or out += a b, for each of the 36 matrices.
void multiply(const Factor& a, bool transposes_a, const Factor& b, const Matrices& out, bool accumulates) {
  const Range rows = transposes_a ? a.cols : a.rows;
  const Range steps = transposes_a ? a.rows : a.cols;
  const Scratch<int64_t> tables(2 * rows.count + steps.count);
  int64_t* const a_rows = tables.data();
  int64_t* const c_rows = a_rows + rows.count;
  int64_t* const a_steps = c_rows + rows.count;
  const auto offset = [&](int64_t i, int64_t k) {
    return transposes_a ? a.matrices.offset(k, i) : a.matrices.offset(i, k);
  };
  for (int64_t i = 0; i < rows.count; ++i)
    a_rows[i] = offset(rows.first + i, 0), c_rows[i] = out.offset(i, 0);
  for (int64_t k = 0; k < steps.count; ++k) a_steps[k] = offset(0, steps.first + k);
  for (int64_t matrix = 0; matrix < kMatrices; ++matrix) {
    for (int64_t j = 0; j < b.cols.count; j += kWidth) {
      multiply_block<float>({.rows = rows.count,
                             .cols = round_up(std::min(kWidth, b.cols.count - j), kLanes<float>),
                             .depth = steps.count,
                             .a = a.matrices.at(matrix, 0, 0),
                             .a_rows = a_rows,
                             .a_steps = a_steps,
                             .b = b.matrices.panels(matrix, b.rows.first, b.cols.first + j),
                             .c = out.at(matrix, 0, j),
                             .c_rows = c_rows,
                             .accumulates = accumulates});
    }
  }
}

struct Peaks {
  PixelPeaks pixels;
  Table taps;
};

void with_shared_filters(const Tiles& inputs, const Filters& filters, const Tiles& outputs, const float* bias,
                         const Peaks& peaks) {
  const int64_t channels = inputs.images.size(1);
  const int64_t width = outputs.images.size(1);
  const Matrices weights(channels, width);
  parallel_for(ceil_div(width, kWidth), channels * kWidth * kCostOfATransform,
               [&](int64_t begin, int64_t end) {
                 const int64_t first = begin * kWidth;
                 transform_filters(filters, {0, channels}, {first, std::min(end * kWidth, width) - first},
                                   weights, first, peaks.taps);
               });

  const int64_t block_tiles = channels * width <= 64 * 64 ? 24 : 48;
  const int64_t block_cols = std::min<int64_t>(64, width);
  parallel_for(ceil_div(inputs.count(), kTileRows), kTileRows * (channels + width) * kCostOfATransform,
               [&](int64_t begin, int64_t end) {
                 const Matrices tiles(block_tiles, channels);
                 const Matrices sums(block_tiles, block_cols);
                 const int64_t last = std::min(end * kTileRows, inputs.count());
                 for (int64_t first = begin * kTileRows; first < last; first += block_tiles) {
                   const Range which{first, std::min(block_tiles, last - first)};
                   peaks.pixels.measure(which);
                   transform_inputs(inputs, which, tiles, 0);
                   for (int64_t j = 0; j * block_cols < width; ++j) {
                     const Range cols = block_of(j, block_cols, width);
                     multiply({tiles, {0, which.count}, {0, channels}}, false, {weights, {0, channels}, cols},
                              sums, false);
                     restore_outputs(sums, outputs, which, cols, bias);
                   }
                 }
               });
}

void with_shared_tiles(const Tiles& inputs, const Filters& filters, const Tiles& outputs, const float* bias,
                       const Peaks& peaks) {
  const int64_t channels = inputs.images.size(1);
  const int64_t width = outputs.images.size(1);
  const Range all{0, inputs.count()};
  const Matrices tiles(all.count, channels);
  parallel_for(all.count, channels * kCostOfATransform, [&](int64_t begin, int64_t end) {
    peaks.pixels.measure({begin, end - begin});
    transform_inputs(inputs, {begin, end - begin}, tiles, begin);
  });

  const int64_t block_depth = even_block(channels, 128);
  parallel_for(
      ceil_div(width, kWidth), kWidth * channels * (all.count + kCostOfATransform),
      [&](int64_t begin, int64_t end) {
        const Matrices weights(block_depth, kWidth);
        const Matrices sums(all.count, kWidth);
        for (int64_t panel = begin; panel < end; ++panel) {
          const Range cols = block_of(panel, kWidth, width);
          for (int64_t k = 0; k * block_depth < channels; ++k) {
            const Range depth = block_of(k, block_depth, channels);
            transform_filters(filters, depth, cols, weights, 0, peaks.taps);
            multiply({tiles, all, depth}, false, {weights, {0, depth.count}, {0, cols.count}}, sums, k > 0);
          }
          restore_outputs(sums, outputs, all, cols, bias);
        }
      });
}

// Returns whether the filters suited the method.
bool correlate(const Array& x, int64_t top, int64_t left, const Filters& filters, const float* bias,
               const Array& y) {
  const Tiles outputs = output_tiles(y, filters.side);
  const Tiles inputs{x, outputs.down, outputs.across, outputs.step, top, left};
  const Peaks peaks{PixelPeaks(inputs), {2 * filters.side * filters.side, y.size(1)}};
  std::fill_n(peaks.taps.at(0, 0), peaks.taps.rows * peaks.taps.stride, 0.0F);
  (inputs.count() > y.size(1) ? with_shared_filters : with_shared_tiles)(inputs, filters, outputs, bias,
                                                                         peaks);
  const std::optional<float> largest_weight = peak_of_even_filters(peaks.taps);
  if (largest_weight) repair_outputs(inputs, peaks.pixels, filters, *largest_weight, bias, outputs);
  return largest_weight.has_value();
}

Array group_of(const Array& x, int64_t dim, int64_t group, int64_t groups) {
  return x.sliced(dim, x.size(dim) / groups * group, x.size(dim) / groups);
}

// A row for each input channel, and a column for each filter.
Filters filters_of(const Array& weight, int64_t group, int64_t groups) {
  const int64_t side = weight.size(2);
  return {group_of(weight, 0, group, groups).data<float>(), side, side * side, weight.size(1) * side * side};
}

void forward(const Convolution& conv, const Array& x, const Array& weight, const Array& bias,
             const Array& out) {
  const Array taps = contiguous(weight, DType::Float32);
  for (int64_t group = 0; group < conv.groups; ++group) {
    const float* const shift = bias.defined() ? group_of(bias, 0, group, conv.groups).data<float>() : nullptr;
    if (!correlate(group_of(x, 1, group, conv.groups), conv.rows.pad_before, conv.cols.pad_before,
                   filters_of(taps, group, conv.groups), shift, group_of(out, 1, group, conv.groups)))
      return conv_by_gemm(DType::Float32).forward(conv, x, weight, bias, out);
  }
}

// The same convolution, with the filters flipped and transposed.
void input_grad(const Convolution& conv, const Array& grad, const Array& weight, const Array& out) {
  const Array taps = contiguous(weight, DType::Float32);
  for (int64_t group = 0; group < conv.groups; ++group) {
    const Filters filters = filters_of(taps, group, conv.groups);
    const int64_t reach = filters.side - 1;
    if (!correlate(group_of(grad, 1, group, conv.groups), reach - conv.rows.pad_before,
                   reach - conv.cols.pad_before,
                   {filters.data, filters.side, filters.col_stride, filters.row_stride, true}, nullptr,
                   group_of(out, 1, group, conv.groups)))
      return conv_by_gemm(DType::Float32).input_grad(conv, grad, weight, out);
  }
}

// The products now sum over tiles, a chunk at a time. Threads share out the filters.
// Returns whether the values suited the method.
bool correlate_into_filters(const Tiles& inputs, const Tiles& grads, const Filters& filters) {
  const int64_t channels = inputs.images.size(1);
  const int64_t width = grads.images.size(1);
  const int64_t chunk = even_block(inputs.count(), 192);
  const int64_t block_rows = round_up(even_block(channels, 48), kLanes<float>);
  const int64_t block_cols = round_up(32, kWidth);
  const int64_t row_blocks = ceil_div(channels, block_rows);
  const Matrices left(chunk, channels);
  const Matrices right(chunk, width);
  const SumSizes sizes{{channels, width}, {channels, width}};
  for (int64_t k = 0; k * chunk < inputs.count(); ++k) {
    const Range which = block_of(k, chunk, inputs.count());
    parallel_for(which.count, (channels + width) * kCostOfATransform, [&](int64_t begin, int64_t end) {
      transform_inputs(inputs, {which.first + begin, end - begin}, left, begin);
      transform_output_grads(grads, {which.first + begin, end - begin}, right, begin);
    });
    parallel_for(
        row_blocks * ceil_div(width, block_cols), block_rows * block_cols * (which.count + kCostOfATransform),
        [&](int64_t begin, int64_t end) {
          const Matrices sums(block_rows, block_cols);
          for (int64_t task = begin; task < end; ++task) {
            const Range rows = block_of(task % row_blocks, block_rows, channels);
            const Range cols = block_of(task / row_blocks, block_cols, width);
            multiply({left, {0, which.count}, rows}, true, {right, {0, which.count}, cols}, sums, false);
            restore_filter_grads(sums, filters, rows, cols, k > 0, sizes);
          }
        });
  }
  return repair_filter_grads(inputs, grads, sizes, filters);
}

void weight_grad(const Convolution& conv, const Array& grad, const Array& x, const Array& out) {
  const DenseOutput taps(out, detail::all_dims(4), DType::Float32);
  for (int64_t group = 0; group < conv.groups; ++group) {
    const Array y = group_of(grad, 1, group, conv.groups);
    const Tiles grads = output_tiles(y, out.size(2));
    if (!correlate_into_filters({group_of(x, 1, group, conv.groups), grads.down, grads.across, grads.step,
                                 conv.rows.pad_before, conv.cols.pad_before},
                                grads, filters_of(*taps, group, conv.groups)))
      return conv_by_gemm(DType::Float32).weight_grad(conv, grad, x, out);
  }
  taps.commit();
}

}  // namespace
}  // namespace winograd

std::optional<ConvAlgorithm> conv_by_winograd(const Convolution& conv, const Shape& weight,
                                              const Array& output) {
  const int64_t side = weight[2];
  const auto is_plain = [](const ConvAxis& axis) { return axis.stride == 1 && axis.dilation == 1; };
  if (compute_type(output.dtype()) != DType::Float32 || weight[3] != side || (side != 3 && side != 5) ||
      !is_plain(conv.rows) || !is_plain(conv.cols))
    return std::nullopt;
  // Both costs are in multiplications, for one group.
  constexpr double kTransform = 300;
  const auto tiles = static_cast<double>(winograd::output_tiles(output, side).count());
  const auto channels = static_cast<double>(round_up(weight[1], kLanes<float>));
  const auto filters = static_cast<double>(round_up(weight[0] / conv.groups, kLanes<float>));
  const double transformed = 1.2 * winograd::kMatrices * tiles * channels * filters +
                             kTransform * (tiles * (channels + filters) + channels * filters);
  const double direct =
      static_cast<double>(output.size(0) * output.size(2) * output.size(3) * side * side * weight[1]) *
      filters;
  if (weight[1] < 8 || transformed > 0.9 * direct) return std::nullopt;
  return ConvAlgorithm{winograd::forward, winograd::input_grad, winograd::weight_grad};
}

GRADUS_SIMD_END
