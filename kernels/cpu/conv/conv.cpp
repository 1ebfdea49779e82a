// Brings a convolution's arrays into the kernels' layout and type, and picks an algorithm by shape.
#include <gradus/kernels/cpu/conv/conv.h>

GRADUS_SIMD_BEGIN
namespace {

Array images(const Array& x) { return dense(x, detail::channels_last(4), compute_type(x.dtype())); }

Array filters(const Array& weight) {
  return dense(weight, weight.memory_order(), compute_type(weight.dtype()));
}

ConvAlgorithm choose(const Convolution& conv, const Array& weight, const Array& output) {
  for (const auto candidate : {conv_depthwise, conv_narrow_groups, conv_thin})
    if (const std::optional<ConvAlgorithm> algorithm = candidate(conv, weight.shape(), output))
      return *algorithm;
  return choose_for_wide_groups(conv, weight.shape(), output);
}

}  // namespace

ConvAlgorithm choose_for_wide_groups(const Convolution& conv, const Shape& weight, const Array& output) {
  return conv_by_winograd(conv, weight, output).value_or(conv_by_gemm(output.dtype()));
}

void CpuBackend::conv2d(const Convolution& conv, const Array& x, const Array& weight, const Array& bias,
                        const Array& out) {
  if (out.numel() == 0) return;
  if (x.numel() == 0)
    return bias.defined() ? copy(bias.unsqueezed(1).unsqueezed(1).expanded(out.shape()), out) : fill(0, out);
  const DenseOutput result(out, detail::channels_last(4), compute_type(out.dtype()));
  choose(conv, weight, out)
      .forward(conv, images(x), filters(weight), contiguous(bias, result->dtype()), *result);
  result.commit();
}

void CpuBackend::conv2d_input_grad(const Convolution& conv, const Array& grad, const Array& weight,
                                   const Array& out) {
  if (out.numel() == 0 || grad.numel() == 0) return fill(0, out);
  const DenseOutput result(out, detail::channels_last(4), compute_type(out.dtype()));
  choose(conv, weight, grad).input_grad(conv, images(grad), filters(weight), *result);
  result.commit();
}

void CpuBackend::conv2d_weight_grad(const Convolution& conv, const Array& grad, const Array& x,
                                    const Array& out) {
  if (x.numel() == 0 || grad.numel() == 0) return fill(0, out);
  const DenseOutput result(out, out.memory_order(), compute_type(out.dtype()));
  choose(conv, out, grad).weight_grad(conv, images(grad), images(x), *result);
  result.commit();
}

GRADUS_SIMD_END
