#include <gradus/autograd/fuse.h>
#include <gradus/core/internal/check.h>
#include <gradus/nn/layers/activation.h>
#include <gradus/nn/layers/batch_norm.h>
#include <gradus/nn/layers/sequential.h>
#include <gradus/nn/module/internal/copies.h>
#include <gradus/nn/module/internal/slicing.h>
#include <gradus/nn/module/internal/tree.h>
#include <gradus/nn/module/internal/unlisted.h>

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
  return run_first(layers_.size(), x);
}

Tensor Sequential::run_first(size_t count, Tensor x) const {
  for (size_t i = 0; i < count; ++i) {
    const bool fuses = i + 1 < count && can_fuse(*layers_[i], *layers_[i + 1]);
    x = fuses ? run_with_relu(*layers_[i++], x) : (*layers_[i])(x);
  }
  return x;
}

// A BatchNorm2d, even at the end of a nested Sequential, applies a ReLU that follows it in the same pass.
// But a hook, an observer or a subclass must find each layer called as usual.
bool Sequential::can_fuse(const Layer& layer, const Layer& next) {
  if (typeid(next) != typeid(ReLU) || layer.has_hooks() || next.has_hooks() || detail::has_user_observer())
    return false;
  if (typeid(layer) != typeid(Sequential)) return typeid(layer) == typeid(BatchNorm2d);
  const auto& inner = static_cast<const Sequential&>(layer).layers_;
  return !inner.empty() && can_fuse(*inner.back(), next);
}

Tensor Sequential::run_with_relu(Layer& layer, const Tensor& x) {
  return layer.call(x, [&](const Tensor& input) {
    if (auto* norm = dynamic_cast<BatchNorm2d*>(&layer)) return norm->normalize_images(input, true);
    const auto& nested = static_cast<const Sequential&>(layer);
    return run_with_relu(*nested.layers_.back(), nested.run_first(nested.layers_.size() - 1, input));
  });
}

void Sequential::fail_class(int64_t index) const {
  detail::fail("Sequential: layer {} is a {}, not the class that was asked for", index,
               detail::class_name((*this)[index]));
}

void Sequential::gradus_listed(detail::Members& members) { members.add_each("", layers_); }

}  // namespace gradus::nn
