#include <gradus/ops/creation.h>
#include <gradus/ops/indexing/gather.h>
#include <gradus/ops/internal/support.h>
#include <gradus/ops/shape/join.h>
#include <gradus/ops/shape/pad.h>

#include <algorithm>

namespace gradus {
namespace {

Tensor pad_with_value(const Tensor& x, const Shape& shape, std::vector<int64_t> amounts,
                      const Scalar& value) {
  Array from = array_of(x);
  detail::check_fits("pad", value, from.dtype());
  Array out = kernels::empty(shape, from.memory_order(), from.dtype(), from.device());
  if (std::ranges::any_of(amounts, [](int64_t amount) { return amount > 0; })) kernels::filled(out, value);
  Array to = out;
  for (size_t pair = 0; pair < amounts.size(); pair += 2) {
    const int64_t dim = from.dim() - 1 - static_cast<int64_t>(pair / 2);
    const int64_t skipped = std::max<int64_t>(-amounts[pair], 0);
    const int64_t first = std::max<int64_t>(amounts[pair], 0);
    const int64_t length = std::max<int64_t>(std::min(from.size(dim) - skipped, shape[dim] - first), 0);
    from = from.sliced(dim, skipped, length);
    to = to.sliced(dim, first, length);
  }
  kernels::copy(from, to);
  for (int64_t& amount : amounts) amount = -amount;
  return record("pad", wrap(std::move(out)), {x}, [crop = std::move(amounts)](Backward& b) {
    b.give(0, pad_with_value(b.grad(), b.input_shape(0), crop, 0));
  });
}

Tensor pad_from_inside(const Tensor& x, int64_t dim, int64_t before, int64_t after, PadMode mode) {
  if (mode == PadMode::Circular && std::min(before, after) < 0) {  // what is cropped does not come round
    const int64_t first = std::max<int64_t>(-before, 0);
    const int64_t end = std::max<int64_t>(x.size(dim) + std::min<int64_t>(after, 0), 0);
    return pad_from_inside(x.slice(dim, first, end), dim, std::max<int64_t>(before, 0),
                           std::max<int64_t>(after, 0), mode);
  }
  const int64_t size = x.size(dim);
  const int64_t limit = mode == PadMode::Reflect                 ? size - 1
                        : mode == PadMode::Circular || size == 0 ? size
                                                                 : INT64_MAX;
  GRADUS_CHECK(std::max(before, after) <= limit,
               "pad: dimension {} of {} gives at most {} positions in this mode, not {}", dim, x.shape(),
               limit, std::max(before, after));
  const Tensor index = arange(-before, size + after);
  for (int64_t& i : std::span(index.data_ptr<int64_t>(), static_cast<size_t>(index.numel()))) {
    if (mode == PadMode::Replicate) i = std::clamp<int64_t>(i, 0, size - 1);
    if (mode == PadMode::Circular) i = (i + size) % size;
    if (mode == PadMode::Reflect) i = i < size ? std::abs(i) : 2 * (size - 1) - i;
  }
  return index_select(x, dim, index.to(x.device()));
}

}  // namespace

Tensor pad(const Tensor& x, const std::vector<int64_t>& amounts, const PadOptions& options) {
  const OpScope scope("pad");
  Shape shape = array_of(x, "pad").shape();
  GRADUS_CHECK(amounts.size() % 2 == 0 && std::ssize(amounts) <= 2 * shape.size(),
               "pad: {} amounts are not pairs for the last dimensions of {}", amounts.size(), shape);
  Tensor result = x;
  for (size_t pair = 0; pair < amounts.size(); pair += 2) {
    const int64_t dim = shape.size() - 1 - static_cast<int64_t>(pair / 2);
    const int64_t before = amounts[pair];
    const int64_t after = amounts[pair + 1];
    GRADUS_CHECK(std::max(before, after) < (int64_t{1} << 59) &&
                     std::min(before, after) > -(int64_t{1} << 59) && shape[dim] + before + after >= 0,
                 "pad: the amounts {} and {} are out of range for dimension {} of {}", before, after, dim,
                 x.shape());
    shape[dim] += before + after;
    if (options.mode != PadMode::Constant) result = pad_from_inside(result, dim, before, after, options.mode);
  }
  return options.mode == PadMode::Constant ? pad_with_value(x, shape, amounts, options.value) : result;
}

}  // namespace gradus
