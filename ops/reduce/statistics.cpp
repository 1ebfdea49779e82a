#include <gradus/ops/creation.h>
#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/elementwise/compare.h>
#include <gradus/ops/elementwise/unary.h>
#include <gradus/ops/internal/headroom.h>
#include <gradus/ops/internal/precision.h>
#include <gradus/ops/reduce/internal/kept_dims.h>
#include <gradus/ops/reduce/statistics.h>
#include <gradus/ops/shape/views.h>

#include <algorithm>
#include <cmath>

namespace gradus {
namespace {

using detail::narrowed;
using detail::PowerSum;

Tensor wide_floats(const char* op, const Tensor& x) {
  detail::float_array(x, op);
  return detail::widened(x);
}

// Dividing by this gives a root that is 0 the gradient 0.
Tensor infinite_at_zero(const Tensor& root) { return where(root == 0, INFINITY, root); }

enum class Spread : uint8_t { Variance, Deviation };

Tensor spread(const char* op, Spread kind, const Tensor& x, const Dims& dims,
              const VarianceOptions& options) {
  const detail::ComposedScope scope(op);
  const Tensor values = wide_floats(op, x);
  const detail::ReducedShape shapes(op, x.shape(), dims, {options.keepdim});
  // A quarter of the usual one, since the distances are halved.
  const double divisor = std::max(static_cast<double>(shapes.count) - options.correction, 0.0) / 4;
  const PowerSum squares(detail::half_distances(op, values_of(values), dims), dims, 2);
  const bool is_root = kind == Spread::Deviation;
  const Tensor result = record(
      op, is_root ? squares.times_unit(sqrt(squares.total() / divisor)) : squares.squares_over(divisor),
      {saved(values)}, SaveOutput{is_root}, [=](Backward& b) {
        const Tensor halves = detail::half_distances(op, b.input(0), dims);
        if (!is_root) return b.give(0, halves * (b.grad() / divisor));
        b.give(0, detail::product_over(op, b.grad() / (2 * divisor), halves, infinite_at_zero(b.output())));
      });
  return narrowed(reshape(result, shapes.result), x.dtype());
}

// Whether the p-norm is the root of a sum of powers.
bool has_root(const char* op, double p) {
  GRADUS_CHECK(!std::isnan(p), "{}: p is NaN", op);
  return p != 0 && !std::isinf(p);
}

Tensor rootless_norm(const Tensor& x, const Dims& dims, double p) {
  const Tensor sizes = abs(x);
  if (p == 0) return sum(sign(sizes), dims, {.keepdim = true});
  return (p > 0 ? amax : amin)(sizes, dims, {.keepdim = true});
}

// Enters `length` into the graph as the p-norm of `x`.
Tensor recorded_norm(const char* op, const Tensor& x, double p, Tensor length) {
  return record(op, std::move(length), {saved(x)}, save_output, [op, p](Backward& b) {
    const Tensor x = b.input(0);
    if (p == 1) return b.give(0, sign(x) * b.grad());
    const Tensor length = infinite_at_zero(b.output());
    if (p == 2) return b.give(0, detail::product_over(op, b.grad(), x, length));
    const Tensor share = x / length;
    b.give(0, sign(share) * pow(where(share == 0, 1, abs(share)), p - 1) * b.grad());
  });
}

// It stays in the units of its PowerSum, because the norm itself may not fit.
Tensor wide_direction(const char* op, const Tensor& x, const NormalizeOptions& options) {
  const auto [p, dim, eps] = options;
  const Tensor values = wide_floats(op, x);
  wrap_dim(op, dim, x.shape());
  if (!has_root(op, p)) return values / clamp_min(rootless_norm(values, dim, p), eps);
  const PowerSum powers(values, dim, p);
  const Tensor scaled = powers.over_unit(values);
  const Tensor length = recorded_norm(op, scaled, p, powers.root());
  const Tensor least = powers.over_unit(full({}, eps, {.dtype = values.dtype()}));
  return scaled / where(length <= least, least, length);
}

}  // namespace

Tensor var(const Tensor& x, const Dims& dims, const VarianceOptions& options) {
  return spread("var", Spread::Variance, x, dims, options);
}

Tensor stddev(const Tensor& x, const Dims& dims, const VarianceOptions& options) {
  return spread("stddev", Spread::Deviation, x, dims, options);
}

Tensor norm(const Tensor& x, const Dims& dims, const NormOptions& options) {
  const detail::ComposedScope scope("norm");
  const Tensor values = wide_floats("norm", x);
  const detail::ReducedShape shapes("norm", x.shape(), dims, {options.keepdim});
  const auto finished = [&](const Tensor& length) {
    return narrowed(reshape(length, shapes.result), x.dtype());
  };
  if (!has_root("norm", options.p)) return finished(rootless_norm(values, dims, options.p));
  const PowerSum powers(values, dims, options.p);
  return finished(recorded_norm("norm", values, options.p, powers.times_unit(powers.root())));
}

Tensor normalize(const Tensor& x, const NormalizeOptions& options) {
  const detail::ComposedScope scope("normalize");
  const Tensor result = wide_direction("normalize", x, options);
  return narrowed(result, x.dtype());
}

Tensor cosine_similarity(const Tensor& a, const Tensor& b, const CosineSimilarityOptions& options) {
  const detail::ComposedScope scope("cosine_similarity");
  constexpr const char* kOp = "cosine_similarity";
  detail::check_same_device(kOp, array_of(a, kOp), array_of(b, kOp));
  const Shape shape = detail::broadcast_shapes(kOp, a.shape(), b.shape());
  const int64_t dim = wrap_dim(kOp, options.dim, shape);
  // Each side is expanded along `dim` alone, so that comparing all pairs takes each norm once.
  const auto direction = [&](const Tensor& x) {
    Shape own = x.shape();
    while (own.size() < shape.size()) own.insert(0, 1);
    if (!own.empty()) own[dim] = shape[dim];
    return wide_direction(kOp, expand(x, own), {.dim = dim, .eps = options.eps});
  };
  return narrowed(sum(direction(a) * direction(b), dim), promote_types(a.dtype(), b.dtype()));
}

}  // namespace gradus
