#include <gradus/core/internal/check.h>
#include <gradus/nn/layers/conv.h>
#include <gradus/nn/layers/internal/new_parameter.h>

namespace gradus::nn {
namespace {

Shape sizes(Size2 kernel) { return {kernel.height, kernel.width}; }

}  // namespace

Convolution::Convolution(const char* name, const Layout& layout) {
  const auto& [in_channels, out_channels, kernel_size, groups, has_bias, is_transposed] = layout;
  GRADUS_CHECK(in_channels >= 0 && out_channels >= 0, "{}: cannot go from {} to {} channels", name,
               in_channels, out_channels);
  GRADUS_CHECK(groups > 0 && in_channels % groups == 0 && out_channels % groups == 0,
               "{}: {} input and {} output channels cannot be split into {} groups", name, in_channels,
               out_channels, groups);
  for (const int64_t size : kernel_size)
    GRADUS_CHECK(size > 0, "{}: the kernel size {} must be positive", name, kernel_size);
  Shape shape = kernel_size;
  shape.insert(0, (is_transposed ? out_channels : in_channels) / groups);
  const int64_t fan_in = detail::checked_numel(shape);
  shape.insert(0, is_transposed ? in_channels : out_channels);
  weight = detail::new_parameter(shape, fan_in);
  if (has_bias) bias = detail::new_parameter({out_channels}, fan_in);
}

Conv2d::Conv2d(int64_t in_channels, int64_t out_channels, Size2 kernel_size, const Conv2dOptions& options)
    : Convolution("Conv2d", {in_channels, out_channels, sizes(kernel_size), options.groups, options.bias}),
      options_(options) {}

Tensor Conv2d::forward(const Tensor& x) {
  return conv2d(x, weight, bias, {options_.stride, options_.padding, options_.dilation, options_.groups});
}

Conv1d::Conv1d(int64_t in_channels, int64_t out_channels, int64_t kernel_size,
               const Conv1dLayerOptions& options)
    : Convolution("Conv1d", {in_channels, out_channels, kernel_size, options.groups, options.bias}),
      options_(options) {}

Tensor Conv1d::forward(const Tensor& x) {
  return conv1d(x, weight, bias, {options_.stride, options_.padding, options_.dilation, options_.groups});
}

ConvTranspose2d::ConvTranspose2d(int64_t in_channels, int64_t out_channels, Size2 kernel_size,
                                 const ConvTranspose2dOptions& options)
    : Convolution("ConvTranspose2d",
                  {in_channels, out_channels, sizes(kernel_size), options.groups, options.bias, true}),
      options_(options) {}

Tensor ConvTranspose2d::forward(const Tensor& x) {
  return conv_transpose2d(
      x, weight, bias,
      {options_.stride, options_.padding, options_.output_padding, options_.groups, options_.dilation});
}

ConvTranspose1d::ConvTranspose1d(int64_t in_channels, int64_t out_channels, int64_t kernel_size,
                                 const ConvTranspose1dLayerOptions& options)
    : Convolution("ConvTranspose1d",
                  {in_channels, out_channels, kernel_size, options.groups, options.bias, true}),
      options_(options) {}

Tensor ConvTranspose1d::forward(const Tensor& x) {
  return conv_transpose1d(
      x, weight, bias,
      {options_.stride, options_.padding, options_.output_padding, options_.groups, options_.dilation});
}

}  // namespace gradus::nn
