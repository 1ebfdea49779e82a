// The convolutions' arguments. A sequence is an image of one row, and one example a batch of one.
#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/internal/precision.h>
#include <gradus/ops/shape/join.h>
#include <gradus/ops/shape/pad.h>
#include <gradus/ops/shape/views.h>
#include <gradus/ops/windows/conv.h>
#include <gradus/ops/windows/internal/conv_passes.h>
#include <gradus/ops/windows/internal/images.h>

#include <algorithm>

namespace gradus {
namespace {

using kernels::ConvAxis;
using kernels::Convolution;

// One call, with its tensors as the user gave them, so that messages show their real shapes.
class Call {
 public:
  Call(const char* op, int64_t spatial_dims, const Tensor& x, const Tensor& weight, const Tensor& bias)
      : op_(op),
        is_1d_(spatial_dims == 1),
        x_(cast_.low(x)),
        weight_(cast_.low(weight)),
        bias_(cast_.low(bias)) {
    const Array& input = is_1d_ ? detail::sequence_array(x_, op) : detail::image_array(x_, op);
    detail::check_matches(op, input, "weight", array_of(weight_, op));
    detail::check_matches(op, input, "bias", detail::optional_array(bias_));
    is_batch_ = input.dim() == spatial_dims + 2;
  }

  Tensor convolve(const ConvOptions& options) const {
    const auto& [stride, padding, dilation, groups] = options;
    check_weight("O, C", groups);
    check_channels(weight_.size(1) * groups, weight_.size(0), groups);
    const Size2 reach = checked_reach(stride, padding.amount(), dilation);
    GRADUS_CHECK(padding.rule() != Padding::Rule::Same || stride == 1,
                 "{}: Padding::same() needs a stride of 1, not {}", op_, shown(stride));
    const Convolution conv{
        axis(reach.height, stride.height, dilation.height, padding.rule(), padding.amount().height),
        axis(reach.width, stride.width, dilation.width, padding.rule(), padding.amount().width), groups};
    const Tensor x = images();
    const Size2 padded{x.size(2) + conv.rows.pad_before + conv.rows.pad_after,
                       x.size(3) + conv.cols.pad_before + conv.cols.pad_after};
    GRADUS_CHECK(reach.height <= padded.height && reach.width <= padded.width,
                 "{}: the kernel spans {}, which is larger than the input {}, padded to {}", op_,
                 shown(reach), x_.shape(), shown(padded));
    const Shape shape{x.size(0), weight_.size(0), (padded.height - reach.height) / stride.height + 1,
                      (padded.width - reach.width) / stride.width + 1};
    return like_input(detail::convolve(conv, x, filters(), bias_, shape, op_));
  }

  Tensor transpose(const ConvTransposeOptions& options) const {
    const auto& [stride, padding, extra, groups, dilation] = options;
    check_weight("C, O", groups);
    const int64_t outputs = weight_.size(1) * groups;
    check_channels(weight_.size(0), outputs, groups);
    const Size2 reach = checked_reach(stride, padding, dilation);
    check_range("output_padding", extra, 0);
    GRADUS_CHECK(extra.height < std::max(stride.height, dilation.height) &&
                     extra.width < std::max(stride.width, dilation.width),
                 "{}: the output_padding {} must be less than the stride {} or the dilation {}", op_,
                 shown(extra), shown(stride), shown(dilation));
    const Tensor x = images();
    check_range("input's size", {x.size(2), x.size(3)}, 1);
    const Size2 size{(x.size(2) - 1) * stride.height + reach.height - 2 * padding.height + extra.height,
                     (x.size(3) - 1) * stride.width + reach.width - 2 * padding.width + extra.width};
    GRADUS_CHECK(size.height > 0 && size.width > 0,
                 "{}: the padding {} leaves nothing of the result for the input {}", op_, shown(padding),
                 x_.shape());
    // Convolving a result of that size would give more positions than `x` has. So whole strides of the
    // output_padding come out of the padding at the end, and what is left of them is zeros.
    const Size2 after{padding.height - extra.height / stride.height * stride.height,
                      padding.width - extra.width / stride.width * stride.width};
    const Size2 zeros{std::clamp<int64_t>(-after.height, 0, size.height),
                      std::clamp<int64_t>(-after.width, 0, size.width)};
    const Convolution conv{
        {stride.height, dilation.height, padding.height, std::max<int64_t>(after.height, 0)},
        {stride.width, dilation.width, padding.width, std::max<int64_t>(after.width, 0)},
        groups};
    Tensor y = detail::convolve_to_input(
        conv, x, filters(), {x.size(0), outputs, size.height - zeros.height, size.width - zeros.width}, op_);
    if (zeros != 0) y = pad(y, {0, zeros.width, 0, zeros.height});
    return like_input(bias_.defined() ? y + reshape(bias_, {outputs, 1, 1}) : y);
  }

 private:
  static ConvAxis axis(int64_t reach, int64_t stride, int64_t dilation, Padding::Rule rule, int64_t amount) {
    if (rule == Padding::Rule::Same) return {stride, dilation, (reach - 1) / 2, reach / 2};
    if (rule == Padding::Rule::Full) return {stride, dilation, reach - 1, reach - 1};
    return {stride, dilation, amount, amount};
  }

  Tensor filters() const { return is_1d_ ? unsqueeze(weight_, -2) : weight_; }

  Tensor images() const {
    const Tensor x = is_1d_ ? unsqueeze(x_, -2) : x_;
    return is_batch_ ? x : unsqueeze(x, 0);
  }

  Tensor like_input(const Tensor& images) const {
    const Tensor y = is_1d_ ? squeeze(images, -2) : images;
    return is_batch_ ? y : squeeze(y, 0);
  }

  std::string shown(Size2 size) const { return is_1d_ ? std::to_string(size.width) : to_string(size); }

  void check_range(const char* role, Size2 size, int64_t least) const {
    is_1d_ ? detail::check_range(op_, role, size.width, least) : detail::check_range(op_, role, size, least);
  }

  void check_weight(const char* channels, int64_t groups) const {
    GRADUS_CHECK(weight_.dim() == (is_1d_ ? 3 : 4) && weight_.numel() > 0,
                 "{}: the weight {} is not [{} / groups, {}]", op_, weight_.shape(), channels,
                 is_1d_ ? "K" : "KH, KW");
    GRADUS_CHECK(groups > 0 && weight_.size(0) % groups == 0,
                 "{}: the {} filters of the weight {} do not split into {} groups", op_, weight_.size(0),
                 weight_.shape(), groups);
  }

  void check_channels(int64_t inputs, int64_t outputs, int64_t groups) const {
    const int64_t channels = x_.size(is_batch_ ? 1 : 0);
    GRADUS_CHECK(channels == inputs, "{}: the input {} has {} channels, the weight {} takes {}{}", op_,
                 x_.shape(), channels, weight_.shape(), inputs,
                 groups > 1 ? fmt::format(" in {} groups", groups) : "");
    GRADUS_CHECK(!bias_.defined() || bias_.shape() == Shape(outputs),
                 "{}: the bias {} does not match the weight {}", op_, bias_.shape(), weight_.shape());
  }

  // How many positions the dilated kernel spans.
  Size2 checked_reach(Size2 stride, Size2 padding, Size2 dilation) const {
    const Size2 kernel{is_1d_ ? 1 : weight_.size(2), weight_.size(-1)};
    check_range("kernel", kernel, 1);
    check_range("stride", stride, 1);
    check_range("dilation", dilation, 1);
    check_range("padding", padding, 0);
    return {(kernel.height - 1) * dilation.height + 1, (kernel.width - 1) * dilation.width + 1};
  }

  detail::Precision cast_;
  const char* op_;
  bool is_1d_;
  bool is_batch_;
  Tensor x_;
  Tensor weight_;
  Tensor bias_;
};

}  // namespace

Tensor conv2d(const Tensor& x, const Tensor& weight, const Tensor& bias, const ConvOptions& options) {
  const OpScope scope("conv2d");
  return Call("conv2d", 2, x, weight, bias).convolve(options);
}

Tensor conv1d(const Tensor& x, const Tensor& weight, const Tensor& bias, const Conv1dOptions& options) {
  const OpScope scope("conv1d");
  const auto& [stride, padding, dilation, groups] = options;
  const Size2 amount = padding.amount();
  GRADUS_CHECK(amount.height == amount.width,
               "conv1d: the padding {} must be one number; pad() the ends unequally", amount);
  const Padding zeros = padding.rule() == Padding::Rule::Explicit ? Padding(0, amount.width) : padding;
  return Call("conv1d", 1, x, weight, bias).convolve({{1, stride}, zeros, {1, dilation}, groups});
}

Tensor conv_transpose2d(const Tensor& x, const Tensor& weight, const Tensor& bias,
                        const ConvTransposeOptions& options) {
  const OpScope scope("conv_transpose2d");
  return Call("conv_transpose2d", 2, x, weight, bias).transpose(options);
}

Tensor conv_transpose1d(const Tensor& x, const Tensor& weight, const Tensor& bias,
                        const ConvTranspose1dOptions& options) {
  const OpScope scope("conv_transpose1d");
  const auto& [stride, padding, extra, groups, dilation] = options;
  return Call("conv_transpose1d", 1, x, weight, bias)
      .transpose({{1, stride}, {0, padding}, {0, extra}, groups, {1, dilation}});
}

}  // namespace gradus
