#include <gradus/kernels/element.h>
#include <gradus/kernels/rescaling.h>
#include <gradus/ops/elementwise/internal/broadcast.h>
#include <gradus/ops/elementwise/unary.h>
#include <gradus/ops/internal/headroom.h>
#include <gradus/ops/reduce/internal/kept_dims.h>

#include <algorithm>
#include <cmath>

namespace gradus::detail {
namespace {

Tensor sum_of_powers(const Tensor& x, const Dims& dims, double p) {
  return sum(p == 2 ? square(x) : p == 1 ? abs(x) : pow(abs(x), p), dims, {.keepdim = true});
}

bool all_within(const Array& dense, double low, double high) {
  return kernels::with_float_type(dense.dtype(), [&]<class T>(T /*type*/) {
    return std::all_of(dense.data<T>(), dense.data<T>() + dense.numel(),
                       [&](double value) { return value >= low && value <= high; });
  });
}

}  // namespace

Tensor product_over(const char* op, const Tensor& a, const Tensor& b, const Tensor& c) {
  const Elementwise in(op, {a, b, c});
  return record(op, in.apply(Formula::ProductOver, compute_type(in.dtype())), {saved(a), saved(b), saved(c)},
                save_output, [op](Backward& back) {
                  const auto share = [&](const Tensor& x) {
                    return product_over(op, back.grad(), x, back.input(2));
                  };
                  if (back.wants(0)) give_summed(back, 0, share(back.input(1)));
                  if (back.wants(1)) give_summed(back, 1, share(back.input(0)));
                  if (back.wants(2)) give_summed(back, 2, -share(back.output()));
                });
}

Tensor half_distances(const char* op, const Tensor& x, const Dims& dims) {
  const Array& values = array_of(x, op);
  const ReducedShape shapes(op, values.shape(), dims, {});
  const Array out = kernels::empty_like(values);
  if (values.numel() > 0) {
    // Measured from the first element, a large common offset costs no precision.
    const Array first = values.view(shapes.kept, values.strides());
    kernels::map(Formula::Axpby, {Scalar(0.5), values, Scalar(-0.5), first}, out);
    kernels::map(Formula::Sub, {out, array_of(mean(wrap(out), dims, {.keepdim = true}))}, out);
  }
  // The map is linear, and its own transpose.
  return record(op, wrap(out), {x},
                [op, dims](Backward& b) { b.give(0, half_distances(op, b.grad(), dims)); });
}

PowerSum::PowerSum(const Tensor& x, const Dims& dims, double p) : p_(p) {
  const Tensor values = values_of(x);
  const double low = x.dtype() == DType::Float64 ? kernels::kShrink<double> : kernels::kShrink<float>;
  // The plain sum nearly always does. To learn whether it did, the host would have to wait for a GPU.
  if (x.device().is_cpu() || x.numel() == 0) {
    total_ = sum_of_powers(values, dims, p);
    if (x.numel() == 0 || all_within(array_of(total_), low, 1 / low)) return;
  }
  const Tensor leader = (p > 0 ? amax : amin)(abs(values), dims, {.keepdim = true});
  const double least = std::pow(low, 1 / std::abs(p));
  unit_ = Elementwise("norm", {leader, least, 1 / least}).apply(Formula::Unit);
  total_ = sum_of_powers(values / unit_, dims, p);
}

}  // namespace gradus::detail
