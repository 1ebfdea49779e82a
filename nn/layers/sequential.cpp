#include <gradus/autograd/fuse.h>
#include <gradus/core/internal/check.h>
#include <gradus/nn/layers/sequential.h>
#include <gradus/nn/module/internal/copies.h>
#include <gradus/nn/module/internal/slicing.h>
#include <gradus/nn/module/internal/tree.h>

namespace gradus::nn {

Sequential& Sequential::append(std::shared_ptr<Layer> layer) {
  GRADUS_CHECK(layer, "Sequential: the pointer to layer {} is null", size());
  detail::check_not_sliced(*layer);
  detail::prepare_to_append(registration_);
  layers_.push_back(std::move(layer));
  return *this;
}

Layer& Sequential::operator[](int64_t index) const {
  GRADUS_CHECK(index >= -size() && index < size(), "Sequential: index {} is out of range for {} layers",
               index, size());
  Layer& layer = *layers_[static_cast<size_t>(index < 0 ? index + size() : index)];
  detail::share_assignments(layer);
  return layer;
}

Tensor Sequential::forward(const Tensor& x) {
  const detail::FuseUnlessTimed fuse;
  Tensor y = x;
  for (const std::shared_ptr<Layer>& layer : layers_) y = (*layer)(y);
  return y;
}

void Sequential::fail_class(int64_t index) const {
  detail::fail("Sequential: layer {} is a {}, not the class that was asked for", index,
               detail::class_name((*this)[index]));
}

void Sequential::gradus_listed(detail::Members& members) { members.add_each("", layers_); }

}  // namespace gradus::nn
