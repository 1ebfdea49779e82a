#include <gradus/core/internal/check.h>
#include <gradus/nn/layers/shaping.h>
#include <gradus/ops/shape/pad.h>
#include <gradus/ops/shape/views.h>

namespace gradus {

detail::PadLayer::PadLayer(PadMode mode, std::vector<int64_t> amounts)
    : mode_(mode), amounts_(std::move(amounts)) {
  GRADUS_CHECK(amounts_.size() == 4, "Pad2d: give one amount or {{left, right, top, bottom}}, not {} amounts",
               amounts_.size());
}

Tensor nn::Flatten::forward(const Tensor& x) { return flatten(x, start_dim_, end_dim_); }

Tensor nn::Unflatten::forward(const Tensor& x) {
  const int64_t length = x.size(dim_);
  int64_t known = 1;
  for (const int64_t size : sizes_) known = detail::checked_numel({known, size == -1 ? 1 : size});
  Shape shape = x.shape();
  int64_t position = detail::wrap_dim("unflatten", dim_, shape);
  shape.erase(position);
  int64_t unknowns = 0;
  for (const int64_t size : sizes_) {
    unknowns += size == -1 ? 1 : 0;
    shape.insert(position++, size == -1 && known > 0 ? length / known : size);
  }
  GRADUS_CHECK(unknowns == 0 ? known == length : unknowns == 1 && known > 0 && length % known == 0,
               "unflatten: dimension {} of {} cannot be split into {}", dim_, x.shape(), sizes_);
  return reshape(x, shape);
}

}  // namespace gradus
