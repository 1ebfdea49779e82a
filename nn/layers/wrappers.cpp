#include <gradus/core/internal/check.h>
#include <gradus/nn/layers/wrappers.h>
#include <gradus/ops/elementwise/arithmetic.h>

namespace gradus::nn {

Lambda::Lambda(std::function<Tensor(const Tensor&)> function)
    : function_(std::make_shared<std::function<Tensor(const Tensor&)>>(std::move(function))) {
  GRADUS_CHECK(*function_, "Lambda: the function is empty");
}

Residual::Residual(std::shared_ptr<Layer> body_layer, std::shared_ptr<Layer> shortcut_layer)
    : body(std::move(body_layer)), shortcut(std::move(shortcut_layer)) {
  GRADUS_CHECK(body, "Residual: the pointer to the body is null");
}

Tensor Residual::forward(const Tensor& x) {
  const Tensor change = (*body)(x);
  const Tensor kept = shortcut ? (*shortcut)(x) : x;
  GRADUS_CHECK(change.shape() == kept.shape(), "residual: the body gives {}, but the {} {}{}", change.shape(),
               shortcut ? "shortcut gives" : "input is", kept.shape(),
               shortcut ? "" : "; pass a shortcut that gives the body's shape");
  return kept + change;
}

}  // namespace gradus::nn
