#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/internal/precision.h>
#include <gradus/ops/reduce/internal/kept_dims.h>
#include <gradus/ops/reduce/scan.h>
#include <gradus/ops/shape/internal/axis.h>
#include <gradus/ops/shape/views.h>

namespace gradus {
namespace {

using kernels::Scan;

// y[i] = x[i] + link * y[the one before i]. Its gradient is the same recurrence run the other way,
// which divides by nothing, and so a product's zeros need no case of their own.
Tensor recurrence(const char* op, const Scan& scan, const Tensor& x, const Tensor& links) {
  Array out = kernels::empty_like(array_of(x), is_floating_point(x.dtype()) ? x.dtype() : DType::Int64);
  kernels::backend(out).scan(scan, array_of(x), detail::optional_array(links), out);
  const bool has_links = links.defined();
  return record(op, wrap(std::move(out)), {x, saved(links)}, SaveOutput{has_links}, [=](Backward& b) {
    const auto [dim, reverse] = scan;
    const Tensor total = recurrence(op, {dim, !reverse}, b.grad(), has_links ? b.input(1) : Tensor{});
    b.give(0, total);
    if (!b.wants(1)) return;
    const Tensor y = b.output();
    b.give(1, slice(reverse ? y : total, dim, 1) * slice(reverse ? total : y, dim, 0, -1));
  });
}

// The first element starts the recurrence, and the others are its links.
Tensor running_product(const char* op, const Tensor& x, int64_t dim) {
  if (x.size(dim) == 0) return recurrence(op, {dim}, x, {});
  // Backward multiplies partial products, which may not fit where the gradient does.
  const Tensor factors = detail::is_recorded({x}) ? x.to(DType::Float64) : x;
  const Tensor products = recurrence(
      op, {dim}, detail::embed(narrow(factors, dim, 0, 1), x.shape(), {dim, 0, 1}), slice(factors, dim, 1));
  return is_floating_point(x.dtype()) ? products.to(x.dtype()) : products;
}

}  // namespace

Tensor cumsum(const Tensor& x, Integer dim) {
  const OpScope scope("cumsum");
  dim = wrap_dim("cumsum", dim, array_of(x, "cumsum").shape());
  if (x.dim() == 0) return squeeze(cumsum(flatten(x), 0));
  return recurrence("cumsum", {dim}, detail::Precision().full(x), {});
}

Tensor cumprod(const Tensor& x, Integer dim) {
  const OpScope scope("cumprod");
  dim = wrap_dim("cumprod", dim, array_of(x, "cumprod").shape());
  if (x.dim() == 0) return squeeze(cumprod(flatten(x), 0));
  return running_product("cumprod", detail::Precision().full(x), dim);
}

Tensor prod(const Tensor& x, const Dims& dims, const ReduceOptions& options) {
  const OpScope scope("prod");
  const detail::ReducedShape shapes("prod", array_of(x, "prod").shape(), dims, options);
  if (shapes.count == 0) return sum(x, dims, options) + 1;
  const Tensor rows = detail::as_reduced_rows(detail::Precision().full(x), shapes);
  return reshape(select(running_product("prod", rows, 1), 1, -1).clone(), shapes.result);
}

}  // namespace gradus
