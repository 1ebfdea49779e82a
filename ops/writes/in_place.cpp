// Each write is its op out of place, and then `overwrite`, so none has a gradient of its own. Outside the
// graph, one that is a formula goes straight into the target.
#include <gradus/autograd/internal/write.h>
#include <gradus/autograd/observer.h>
#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/elementwise/compare.h>
#include <gradus/ops/elementwise/internal/broadcast.h>
#include <gradus/ops/elementwise/unary.h>
#include <gradus/ops/shape/rearrange.h>
#include <gradus/ops/shape/views.h>
#include <gradus/ops/writes/in_place.h>

namespace gradus {
namespace {

using Compute = detail::FunctionRef<Tensor()>;

void check_source_fits(const char* op, const Array& target, const Array& source) {
  GRADUS_CHECK(detail::broadcasts_to(source.shape(), target.shape()),
               "{}: the source {} does not fit the target {}", op, source.shape(), target.shape());
}

void check_holds(const char* op, const Array& target, DType result) {
  const bool fits = is_floating_point(target.dtype()) || result == target.dtype() ||
                    (!is_floating_point(result) && target.dtype() != DType::Bool);
  GRADUS_CHECK(fits, "{}: the result is {}, which the {} target {} cannot hold", op, result, target.dtype(),
               target.shape());
}

Tensor replace(const char* op, const Tensor& target, Compute compute) {
  const OpScope scope(op);
  detail::overwrite(op, target, [&] {
    Tensor result = compute();
    check_holds(op, array_of(target), result.dtype());
    detail::check_same_device(op, array_of(target), array_of(result));
    return result;
  });
  return target;
}

// An operand of a formula, which is safe to read while the target is written.
class Operand {
 public:
  Operand(const char* op, const Tensor& target, const TensorOrScalar& operand) : number_(operand.number()) {
    if (operand.tensor() == nullptr) return;
    const Array& from = array_of(*operand.tensor(), op);
    const Array& to = array_of(target, op);
    check_source_fits(op, to, from);
    const bool is_same_view = from.starts_with(to) && from.shape() == to.shape() &&
                              from.dtype() == to.dtype() && from.has_layout_of(to);
    tensor_ = is_same_view ? *operand.tensor() : detail::apart_from(target, *operand.tensor());
  }

  operator TensorOrScalar() const { return tensor_.defined() ? TensorOrScalar(tensor_) : number_; }

 private:
  Tensor tensor_;
  Scalar number_;
};

// `replace` for an op that is a formula of `operands`, of which the target is one.
Tensor update(const char* op, Formula formula, const Tensor& target,
              std::initializer_list<TensorOrScalar> operands, Compute compute) {
  detail::Elementwise in(op, operands);
  const Array& values = array_of(target, op);
  check_holds(op, values, in.dtype_of(formula));
  GRADUS_CHECK(in.device() == values.device(), "{}: the target is on {}, but the source is on {}", op,
               values.device(), in.device());
  const auto input = [&](size_t i) { return in.input(std::min(i, operands.size() - 1)); };
  const std::initializer_list<OpInput> sources{input(0), input(1), input(2)};
  if (detail::check_write(op, target, sources) || detail::are_old_values_needed(target))
    return replace(op, target, compute);
  in.apply_into(formula, values);
  detail::note_write(op, target, sources);
  return target;
}

using Binary = Tensor (*)(const TensorOrScalar&, const TensorOrScalar&);

Tensor combine(const char* op, Formula formula, Binary binary, const Tensor& x, const TensorOrScalar& other) {
  const OpScope scope(op);
  return update(op, formula, x, {x, Operand(op, x, other)}, [&] { return binary(x, other); });
}

Tensor apply(const char* op, Formula formula, Tensor (*unary)(const Tensor&), const Tensor& x) {
  return update(op, formula, x, {x}, [&] { return unary(x); });
}

}  // namespace

Tensor Tensor::copy_(const Tensor& source) const {
  const OpScope scope("copy_");
  check_source_fits("copy_", array("copy_"), source.array("copy_"));
  const Tensor values = source.shape() == shape() ? source : source.expand(shape());
  detail::write_part("copy_", detail::Write::Assign, *this, values, detail::Whole{});
  return *this;
}

Tensor Tensor::fill_(const Scalar& value) const {
  const OpScope scope("fill_");
  const Array& values = array("fill_");
  detail::check_fits("fill_", value, values.dtype());
  if (detail::check_write("fill_", *this, {}))
    return copy_(wrap(kernels::filled(kernels::empty({}, dtype(), device()), value)));
  kernels::backend(values).fill(value, values);
  detail::note_write("fill_", *this, {});
  return *this;
}

Tensor Tensor::zero_() const {
  const OpScope scope("zero_");
  return fill_(0);
}

Tensor Tensor::add_(const TensorOrScalar& other) const {
  return combine("+=", Formula::Add, add, *this, other);
}

Tensor Tensor::sub_(const TensorOrScalar& other) const {
  GRADUS_CHECK(dtype() != DType::Bool, "-=: bools cannot be subtracted");
  return combine("-=", Formula::Sub, sub, *this, other);
}

Tensor Tensor::mul_(const TensorOrScalar& other) const {
  return combine("*=", Formula::Mul, mul, *this, other);
}
Tensor Tensor::div_(const TensorOrScalar& other) const {
  return combine("/=", Formula::Div, div, *this, other);
}
Tensor scale_(const Tensor& x, const TensorOrScalar& factor) {
  return combine("scale_", Formula::Mul, mul, x, factor);
}

Tensor axpby_(const Tensor& y, const Scalar& a, const Tensor& x, const Scalar& b) {
  const OpScope scope("axpby_");
  return update("axpby_", Formula::Axpby, y, {a, Operand("axpby_", y, x), b, y},
                [&] { return a * x + b * y; });
}

Tensor clamp_(const Tensor& x, const TensorOrScalar& min, const TensorOrScalar& max) {
  const OpScope scope("clamp_");
  for (const TensorOrScalar& bound : {min, max})
    if (bound.tensor() == nullptr)
      detail::check_fits("clamp_", bound.number(), array_of(x, "clamp_").dtype());
  return update("clamp_", Formula::Clamp, x, {x, Operand("clamp_", x, min), Operand("clamp_", x, max)},
                [&] { return clamp(x, min, max); });
}

Tensor relu_(const Tensor& x) { return apply("relu_", Formula::Relu, relu, x); }
Tensor sigmoid_(const Tensor& x) { return apply("sigmoid_", Formula::Sigmoid, sigmoid, x); }
Tensor tanh_(const Tensor& x) { return apply("tanh_", Formula::Tanh, tanh, x); }
Tensor silu_(const Tensor& x) {
  return replace("silu_", x, [&] { return silu(x); });
}

Tensor leaky_relu_(const Tensor& x, const LeakyReluOptions& options) {
  return replace("leaky_relu_", x, [&] { return leaky_relu(x, options); });
}

Tensor elu_(const Tensor& x, const EluOptions& options) {
  return replace("elu_", x, [&] { return elu(x, options); });
}

Tensor hardtanh_(const Tensor& x, const HardtanhOptions& options) {
  return replace("hardtanh_", x, [&] { return hardtanh(x, options); });
}

Tensor Tensor::clamp_(const TensorOrScalar& min, const TensorOrScalar& max) const {
  return gradus::clamp_(*this, min, max);
}

Tensor Tensor::relu_() const { return gradus::relu_(*this); }
Tensor Tensor::sigmoid_() const { return gradus::sigmoid_(*this); }
Tensor Tensor::tanh_() const { return gradus::tanh_(*this); }
Tensor Tensor::neg_() const {
  return replace("neg_", *this, [&] { return neg(*this); });
}
Tensor Tensor::abs_() const {
  return replace("abs_", *this, [&] { return abs(); });
}
Tensor Tensor::sqrt_() const {
  return replace("sqrt_", *this, [&] { return sqrt(); });
}
Tensor Tensor::exp_() const {
  return replace("exp_", *this, [&] { return exp(); });
}
Tensor Tensor::log_() const {
  return replace("log_", *this, [&] { return log(); });
}
Tensor Tensor::tril_(Integer diagonal) const {
  return replace("tril_", *this, [&] { return tril(diagonal); });
}
Tensor Tensor::triu_(Integer diagonal) const {
  return replace("triu_", *this, [&] { return triu(diagonal); });
}

Tensor Tensor::pow_(const TensorOrScalar& exponent) const {
  return replace("pow_", *this, [&] { return pow(exponent); });
}

Tensor Tensor::remainder_(const TensorOrScalar& other) const {
  return replace("%=", *this, [&] { return remainder(*this, other); });
}

Tensor Tensor::clamp_min_(const TensorOrScalar& min) const {
  return replace("clamp_min_", *this, [&] { return clamp_min(*this, min); });
}

Tensor Tensor::clamp_max_(const TensorOrScalar& max) const {
  return replace("clamp_max_", *this, [&] { return clamp_max(*this, max); });
}

Tensor Tensor::masked_fill_(const Tensor& mask, const Scalar& value) const {
  return replace("masked_fill_", *this, [&] { return masked_fill(mask, value); });
}

}  // namespace gradus
