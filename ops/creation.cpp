#include <gradus/ops/internal/made.h>

#include <cmath>

namespace gradus {

using detail::finish;

TensorOptions detail::like(const char* op, const Tensor& model, TensorOptions options) {
  const Array& values = array_of(model, op);
  options.dtype = options.dtype.value_or(values.dtype());
  options.device = options.device.value_or(values.device());
  return options;
}

Tensor detail::finish(Array values, DType dtype, const TensorOptions& options) {
  const Tensor made = wrap(std::move(values)).to(options.dtype.value_or(dtype));
  return made.to(options.device.value_or(Device::cpu())).requires_grad_(options.requires_grad);
}

namespace {

Array uninitialised(const Shape& shape, DType dtype, const TensorOptions& options) {
  return kernels::empty(shape, options.dtype.value_or(dtype), options.device.value_or(Device::cpu()));
}

Tensor leaf(Array values, const TensorOptions& options) {
  return wrap(std::move(values)).requires_grad_(options.requires_grad);
}

Tensor constant(const char* op, Array values, const Scalar& value, const TensorOptions& options) {
  detail::check_fits(op, value, values.dtype());
  return leaf(kernels::filled(std::move(values), value), options);
}

Array uninitialised_like(const char* op, const Tensor& model, const TensorOptions& options) {
  const TensorOptions chosen = detail::like(op, model, options);
  return kernels::empty(model.shape(), array_of(model).memory_order(), *chosen.dtype, *chosen.device);
}

// A CPU array of T whose elements, in row-major order, are value(0), value(1), ...
template <class T>
Array tabulate(const Shape& shape, const auto& value) {
  Array values = kernels::empty(shape, detail::dtype_of<T>(), Device::cpu());
  for (int64_t i = 0; i < values.numel(); ++i) values.data<T>()[i] = value(i);
  return values;
}

// What to divide by so that the distance between two numbers fits.
double unit_between(double start, double end) { return std::isfinite(end - start) ? 1 : 2; }

}  // namespace

detail::NestedList::NestedList(std::initializer_list<NestedList> rows) {
  if (rows.size() > 0) shape = rows.begin()->shape;
  for (const NestedList& row : rows) {
    GRADUS_CHECK(row.shape == shape, "tensor: the rows have different shapes, {} and {}", shape, row.shape);
    numbers.insert(numbers.end(), row.numbers.begin(), row.numbers.end());
  }
  shape.insert(0, std::ssize(rows));
}

Tensor tensor(const detail::NestedList& values, const TensorOptions& options) {
  DType implied = values.numbers.empty() ? DType::Float32 : DType::Bool;
  for (const Scalar& number : values.numbers) {
    implied = promote_types(implied, detail::default_dtype(number));
    if (options.dtype) detail::check_fits("tensor", number, *options.dtype);
  }
  const auto as = [&]<class T>(T /*type*/) {
    return tabulate<T>(values.shape,
                       [&](int64_t i) { return values.numbers[static_cast<size_t>(i)].to<T>(); });
  };
  return finish(is_floating_point(implied) ? as(double{}) : as(int64_t{}), implied, options);
}

Tensor detail::copy_of_host(const void* data, DType dtype, const Shape& shape, const TensorOptions& options) {
  const Tensor source = from_blob(const_cast<void*>(data), shape, {.dtype = dtype});
  return leaf(kernels::copied(array_of(source), uninitialised(shape, dtype, options)), options);
}

Tensor from_blob(void* data, const Shape& shape, const TensorOptions& options) {
  const DType dtype = options.dtype.value_or(DType::Float32);
  const Device device = options.device.value_or(Device::cpu());
  kernels::backend(device);  // throws if there is none
  GRADUS_CHECK(data != nullptr || shape.numel() == 0, "from_blob: the pointer for the shape {} is null",
               shape);
  GRADUS_CHECK(reinterpret_cast<intptr_t>(data) % element_size(dtype) == 0,
               "from_blob: {} data must be aligned to {} bytes", dtype, element_size(dtype));
  const auto bytes = static_cast<size_t>(shape.numel() * element_size(dtype));
  return leaf({detail::borrowed_storage(data, bytes, device), shape, dtype}, options);
}

Tensor detail::typed_blob(void* data, DType dtype, const Shape& shape, TensorOptions options) {
  options.dtype = options.dtype.value_or(dtype);
  GRADUS_CHECK(options.dtype == dtype || dtype == DType::UInt8,
               "from_blob: the pointer is to {}, not {}; view it as it is, then call to(dtype)", dtype,
               *options.dtype);
  return from_blob(data, shape, options);
}

Tensor empty(const Shape& shape, const TensorOptions& options) {
  return leaf(uninitialised(shape, DType::Float32, options), options);
}

Tensor zeros(const Shape& shape, const TensorOptions& options) { return full(shape, 0.0, options); }
Tensor ones(const Shape& shape, const TensorOptions& options) { return full(shape, 1.0, options); }

Tensor full(const Shape& shape, const Scalar& value, const TensorOptions& options) {
  return constant("full", uninitialised(shape, detail::default_dtype(value), options), value, options);
}

Tensor empty_like(const Tensor& model, const TensorOptions& options) {
  return leaf(uninitialised_like("empty_like", model, options), options);
}

Tensor zeros_like(const Tensor& model, const TensorOptions& options) {
  return constant("zeros_like", uninitialised_like("zeros_like", model, options), 0, options);
}

Tensor ones_like(const Tensor& model, const TensorOptions& options) {
  return constant("ones_like", uninitialised_like("ones_like", model, options), 1, options);
}

Tensor full_like(const Tensor& model, const Scalar& value, const TensorOptions& options) {
  return constant("full_like", uninitialised_like("full_like", model, options), value, options);
}

Tensor arange(const Scalar& end, const TensorOptions& options) { return arange(0, end, 1, options); }

Tensor arange(const Scalar& start, const Scalar& end, const TensorOptions& options) {
  return arange(start, end, 1, options);
}

Tensor arange(const Scalar& start, const Scalar& end, const Scalar& step, const TensorOptions& options) {
  // A long double holds every int64 exactly.
  const long double count =
      std::ceil((end.to<long double>() - start.to<long double>()) / step.to<long double>());
  GRADUS_CHECK(count >= 0 && count < 0x1p62L, "arange: steps of {} do not lead from {} to {}", step, start,
               end);
  if (is_floating_point(promote_types(start.dtype(), promote_types(end.dtype(), step.dtype())))) {
    const double unit = unit_between(start.to<double>(), end.to<double>());
    const double first = start.to<double>() / unit;
    const double stride = step.to<double>() / unit;
    const double length = std::ceil((end.to<double>() / unit - first) / stride);
    const auto value = [&](int64_t i) { return (first + static_cast<double>(i) * stride) * unit; };
    return finish(tabulate<double>(static_cast<int64_t>(length), value), DType::Float32, options);
  }
  const auto value = [&](int64_t i) {
    return static_cast<int64_t>(start.to<uint64_t>() + static_cast<uint64_t>(i) * step.to<uint64_t>());
  };
  const auto length = static_cast<int64_t>(count);
  if (options.dtype && length > 0)
    for (const int64_t i : {int64_t{0}, length - 1}) detail::check_fits("arange", value(i), *options.dtype);
  return finish(tabulate<int64_t>(length, value), DType::Int64, options);
}

Tensor linspace(double start, double end, Integer steps, const TensorOptions& options) {
  GRADUS_CHECK(steps >= 0, "linspace: the number of steps, {}, is negative", steps);
  const double last = static_cast<double>(std::max<int64_t>(steps - 1, 1));
  const double unit = unit_between(start, end);
  const double step = (end / unit - start / unit) / last;
  // Each half counts from its own end, so that both ends are exact.
  const auto value = [&](int64_t index) {
    const auto i = static_cast<double>(index);
    return 2 * i < last ? start + i * step * unit : end - (last - i) * step * unit;
  };
  return finish(tabulate<double>(steps, value), DType::Float32, options);
}

Tensor eye(Integer n, const TensorOptions& options) { return eye(n, n, options); }

Tensor eye(Integer n, Integer m, const TensorOptions& options) {
  Array matrix = kernels::filled(uninitialised({n, m}, DType::Float32, options), 0);
  kernels::filled(matrix.view({std::min(n, m)}, {m + 1}), 1);
  return leaf(std::move(matrix), options);
}

}  // namespace gradus
