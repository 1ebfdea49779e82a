#include <gradus/autograd/grad.h>
#include <gradus/ops/internal/composed.h>
#include <gradus/ops/shape/views.h>

namespace gradus::detail {

void give_composed(Backward& b, std::vector<Tensor> inputs,
                   FunctionRef<Tensor(const std::vector<Tensor>&)> compose) {
  std::vector<Tensor> wanted;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!b.wants(i)) continue;
    // A node of its own keeps an input's gradient apart from that of another which depends on it.
    inputs[i] = view(inputs[i], inputs[i].shape());
    wanted.push_back(inputs[i]);
  }
  if (wanted.empty()) return;
  const std::vector<Tensor> gradients =
      grad(compose(inputs), wanted, {.grad_outputs = {b.grad()}, .create_graph = true, .allow_unused = true});
  for (size_t i = 0, next = 0; i < inputs.size(); ++i)
    if (b.wants(i)) b.give(i, gradients[next++]);
}

}  // namespace gradus::detail
