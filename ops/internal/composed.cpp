#include <gradus/autograd/grad.h>
#include <gradus/ops/internal/composed.h>
#include <gradus/ops/shape/views.h>

namespace gradus::detail {

void give_composed(Backward& b, std::vector<Tensor> inputs,
                   FunctionRef<Tensor(const std::vector<Tensor>&)> compose) {
  give_jointly_composed(b, std::move(inputs),
                        [&](const std::vector<Tensor>& again) { return std::vector{compose(again)}; });
}

void give_jointly_composed(Backward& b, std::vector<Tensor> inputs,
                           FunctionRef<std::vector<Tensor>(const std::vector<Tensor>&)> compose) {
  std::vector<Tensor> wanted;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!b.wants(i)) continue;
    // A node of its own keeps an input's gradient apart from that of another which depends on it.
    inputs[i] = view(inputs[i], inputs[i].shape());
    wanted.push_back(inputs[i]);
  }
  if (wanted.empty()) return;
  const std::vector<Tensor> outputs = compose(inputs);
  std::vector<Tensor> reached;
  GradOptions options{.create_graph = true, .allow_unused = true};
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!b.has_grad(i) || !outputs[i].requires_grad()) continue;
    reached.push_back(outputs[i]);
    options.grad_outputs.push_back(b.grad(i));
  }
  const std::vector<Tensor> gradients = grad(reached, wanted, options);
  for (size_t i = 0, next = 0; i < inputs.size(); ++i)
    if (b.wants(i)) b.give(i, gradients[next++]);
}

}  // namespace gradus::detail
