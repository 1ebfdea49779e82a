#include <gradus/ops/elementwise/internal/operands.h>
#include <gradus/ops/in_place.h>

namespace gradus {
namespace {

const Array& writable(const char* op, const Tensor& target, const Tensor* source = nullptr) {
  const Array& values = array_of(target, op);
  GRADUS_CHECK(
      !is_grad_enabled() || !(target.requires_grad() || (source != nullptr && source->requires_grad())),
      "{}: an in-place write to {} is not recorded, but the {} requires a gradient; write x = x + y "
      "for a new tensor, or use NoGrad",
      op, values.shape(), target.requires_grad() ? "target" : "source");
  GRADUS_CHECK(!values.is_broadcast(),
               "{}: the target {} is expanded, so its elements share memory; clone() it", op, values.shape());
  return values;
}

// The source itself, or a copy if writing the target would change elements before they are read.
Tensor safe_source(const char* op, const Tensor& target, const Tensor& source) {
  const Array& from = array_of(source, op);
  const Array& to = writable(op, target, &source);
  GRADUS_CHECK(detail::broadcasts_to(from.shape(), to.shape()),
               "{}: the source {} does not fit the target {}", op, from.shape(), to.shape());
  const bool is_same_view = from.data() == to.data() && from.shape() == to.shape() &&
                            from.dtype() == to.dtype() && from.has_layout_of(to);
  return from.may_overlap(to) && !is_same_view ? values_of(source).clone() : source;
}

// Writes a formula's result over `target`, which is one of its operands.
const Tensor& update(const char* op, Formula formula, const Tensor& target,
                     std::initializer_list<TensorOrScalar> operands) {
  const detail::Elementwise in(op, operands);
  const Array& values = writable(op, target);
  const DType result = in.dtype_of(formula);
  const bool fits = is_floating_point(values.dtype()) || result == values.dtype() ||
                    (!is_floating_point(result) && values.dtype() != DType::Bool);
  GRADUS_CHECK(fits, "{}: the result is {}, which the {} target {} cannot hold", op, result, values.dtype(),
               values.shape());
  GRADUS_CHECK(in.device() == values.device(), "{}: the target is on {}, but the source is on {}", op,
               values.device(), in.device());
  in.apply_into(formula, values);
  values.storage().bump_version();
  return target;
}

// Holds a source that is safe to read while the target is written.
class Source {
 public:
  Source(const char* op, const Tensor& target, const TensorOrScalar& source)
      : tensor_(source.tensor() != nullptr ? safe_source(op, target, *source.tensor()) : Tensor{}),
        number_(source.number()) {}

  operator TensorOrScalar() const { return tensor_.defined() ? TensorOrScalar(tensor_) : number_; }

 private:
  Tensor tensor_;
  Scalar number_;
};

const Tensor& combine(const char* op, Formula formula, const Tensor& target, const TensorOrScalar& other) {
  return update(op, formula, target, {target, Source(op, target, other)});
}

}  // namespace

Tensor Tensor::copy_(const Tensor& source) const {
  const Tensor safe = safe_source("copy_", *this, source);
  kernels::copy(array_of(safe).expanded(shape()), array_of(*this));
  array_of(*this).storage().bump_version();
  return *this;
}

Tensor Tensor::fill_(const Scalar& value) const {
  const Array& values = writable("fill_", *this);
  detail::check_fits("fill_", value, values.dtype());
  kernels::backend(values).fill(value, values);
  values.storage().bump_version();
  return *this;
}

Tensor Tensor::zero_() const { return fill_(0); }

const Tensor& Tensor::operator+=(const TensorOrScalar& other) const {
  return combine("+=", Formula::Add, *this, other);
}

const Tensor& Tensor::operator-=(const TensorOrScalar& other) const {
  GRADUS_CHECK(dtype() != DType::Bool, "-=: bools cannot be subtracted");
  return combine("-=", Formula::Sub, *this, other);
}

const Tensor& Tensor::operator*=(const TensorOrScalar& other) const {
  return combine("*=", Formula::Mul, *this, other);
}

const Tensor& Tensor::operator/=(const TensorOrScalar& other) const {
  return combine("/=", Formula::Div, *this, other);
}

Tensor axpby_(const Tensor& y, const Scalar& a, const Tensor& x, const Scalar& b) {
  return update("axpby_", Formula::Axpby, y, {a, Source("axpby_", y, x), b, y});
}

Tensor scale_(const Tensor& x, const TensorOrScalar& factor) {
  return combine("scale_", Formula::Mul, x, factor);
}

Tensor clamp_(const Tensor& x, const TensorOrScalar& min, const TensorOrScalar& max) {
  for (const TensorOrScalar& bound : {min, max})
    if (bound.tensor() == nullptr)
      detail::check_fits("clamp_", bound.number(), array_of(x, "clamp_").dtype());
  return update("clamp_", Formula::Clamp, x, {x, Source("clamp_", x, min), Source("clamp_", x, max)});
}

Tensor relu_(const Tensor& x) { return update("relu_", Formula::Relu, x, {x}); }
Tensor sigmoid_(const Tensor& x) { return update("sigmoid_", Formula::Sigmoid, x, {x}); }
Tensor tanh_(const Tensor& x) { return update("tanh_", Formula::Tanh, x, {x}); }

}  // namespace gradus
