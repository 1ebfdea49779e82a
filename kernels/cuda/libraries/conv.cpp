// Brings any convolution into the form of a ConvProblem.
#include <gradus/core/cuda.h>
#include <gradus/kernels/arrays.h>
#include <gradus/kernels/cuda/backend.h>

namespace gradus::kernels::cuda {
namespace {

/// One pass over the arrays of y = conv(x, w), or their gradients.
struct Job {
  ConvPass pass;
  Convolution conv;
  Array x, w, y;
  bool accumulates = false;

  Array& result() { return pass == ConvPass::Forward ? y : pass == ConvPass::InputGrad ? x : w; }
};

bool is_channels_last(const Array& images) { return images.memory_order() == detail::channels_last(4); }

bool is_ready(const Array& array, const Dims& order) {
  return array.permuted(order).is_contiguous() && reinterpret_cast<uintptr_t>(array.data()) % 16 == 0;
}

std::array<int64_t, 4> sizes_of(const Array& a) { return {a.size(0), a.size(1), a.size(2), a.size(3)}; }

void run_dense(Convolver& convolver, Job job) {
  const bool channels_last = is_channels_last(job.x) || is_channels_last(job.y);
  const Dims order = channels_last ? detail::channels_last(4) : detail::all_dims(4);
  const Array target = job.result();
  for (Array* array : {&job.x, &job.w, &job.y}) {
    if (is_ready(*array, order)) continue;
    const Array fresh = empty(array->shape(), order, array->dtype(), array->device());
    *array = array == &job.result() && !job.accumulates ? fresh : copied(*array, fresh);
  }
  const auto& [pass, conv, x, w, y, accumulates] = job;
  convolver.run({.pass = pass,
                 .dtype = x.dtype(),
                 .channels_last = channels_last,
                 .tf32 = x.dtype() == DType::Float32 && gradus::cuda::allows_tf32(),
                 .accumulates = accumulates,
                 .x = sizes_of(x),
                 .w = sizes_of(w),
                 .y = sizes_of(y),
                 .stride = {conv.rows.stride, conv.cols.stride},
                 .dilation = {conv.rows.dilation, conv.cols.dilation},
                 .padding = {conv.rows.pad_before, conv.cols.pad_before}},
                x.data(), w.data(), y.data());
  if (job.result().data() != target.data()) copy(job.result(), target);
}

// Few of cuDNN's engines take uneven padding, so the input gets those zeros for real.
void run_padded(Convolver& convolver, Job job) {
  const Array x = job.x;
  const auto [rows, cols, groups] = job.conv;
  const Shape shape{x.size(0), x.size(1), x.size(2) + rows.pad_before + rows.pad_after,
                    x.size(3) + cols.pad_before + cols.pad_after};
  job.conv = {{rows.stride, rows.dilation}, {cols.stride, cols.dilation}, groups};
  job.x = empty(shape, x.memory_order(), x.dtype(), x.device());
  const Array inside = job.x.sliced(2, rows.pad_before, x.size(2)).sliced(3, cols.pad_before, x.size(3));
  if (job.pass != ConvPass::InputGrad) {
    filled(job.x, 0);
    copy(x, inside);
  }
  run_dense(convolver, job);
  if (job.pass == ConvPass::InputGrad) copy(inside, x);
}

void run(Convolver& convolver, Job job) {
  const auto& [pass, conv, x, w, y, accumulates] = job;
  if (x.numel() == 0 || y.numel() == 0) {
    if (!accumulates) filled(job.result(), 0);
  } else if (const int64_t half = x.size(0) / 2; half > 0 && std::max(x.numel(), y.numel()) > INT32_MAX) {
    // Many of cuDNN's engines index with 32 bits.
    const int64_t rest = x.size(0) - half;
    run(convolver, {pass, conv, x.sliced(0, 0, half), w, y.sliced(0, 0, half), accumulates});
    run(convolver, {pass, conv, x.sliced(0, half, rest), w, y.sliced(0, half, rest),
                    accumulates || pass == ConvPass::WeightGrad});
  } else if (conv.rows.pad_before != conv.rows.pad_after || conv.cols.pad_before != conv.cols.pad_after) {
    run_padded(convolver, job);
  } else {
    run_dense(convolver, job);
  }
}

}  // namespace

void CudaBackend::conv2d(const Convolution& conv, const Array& x, const Array& weight, const Array& bias,
                         const Array& out) {
  const Array biases = bias.defined() ? bias.unsqueezed(1).unsqueezed(2).expanded(out.shape()) : bias;
  // A 16-bit result starts as the bias, because adding that afterwards would round twice.
  const bool starts_as_bias = bias.defined() && element_size(out.dtype()) == 2;
  if (starts_as_bias) copy(biases, out);
  run(convolver_, {ConvPass::Forward, conv, x, weight, out, starts_as_bias});
  if (bias.defined() && !starts_as_bias) kernels::map(Formula::Add, {out, biases}, out);
}

void CudaBackend::conv2d_input_grad(const Convolution& conv, const Array& grad, const Array& weight,
                                    const Array& out) {
  run(convolver_, {ConvPass::InputGrad, conv, out, weight, grad});
}

void CudaBackend::conv2d_weight_grad(const Convolution& conv, const Array& grad, const Array& x,
                                     const Array& out) {
  run(convolver_, {ConvPass::WeightGrad, conv, x, out, grad});
}

}  // namespace gradus::kernels::cuda
