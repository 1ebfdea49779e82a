#include <gradus/autograd/node.h>
#include <gradus/core/internal/check.h>
#include <gradus/nn/module/check_parameters.h>

#include <unordered_set>

namespace gradus::nn {

void check_parameters(const Tensor& loss, const std::vector<Tensor>& parameters) {
  GRADUS_CHECK(!loss.is_leaf(), "check_parameters: the loss {} has no graph; compute it outside NoGrad",
               loss.shape());
  std::unordered_set<const detail::Node*> seen{nullptr};
  for (const Tensor& parameter : parameters)
    seen.insert(detail::state_of(parameter, "check_parameters").node.get());

  std::string missing;
  std::vector<const detail::Node*> waiting{detail::state_of(loss).node.get()};
  while (!waiting.empty()) {
    const detail::Node& node = *waiting.back();
    waiting.pop_back();
    for (size_t input = 0; input < node.edges.size(); ++input) {
      const detail::Node* source = node.edges[input].node.get();
      if (!seen.insert(source).second) continue;
      if (source->is_leaf())
        missing += fmt::format("\n  {} {}, input {} of {}", source->dtype, source->shape, input, node.name);
      waiting.push_back(source);
    }
  }
  GRADUS_CHECK(missing.empty(),
               "check_parameters: the loss depends on leaves that require a gradient, but are not among the "
               "parameters; is a name missing from GRADUS_MEMBERS?{}",
               missing);
}

}  // namespace gradus::nn
