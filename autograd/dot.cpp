#include <gradus/autograd/dot.h>
#include <gradus/autograd/node.h>
#include <gradus/core/internal/check.h>
#include <gradus/core/internal/display.h>

#include <unordered_map>

namespace gradus {
namespace {

using detail::Node;

// Graphviz reads both backslash escapes and HTML's entities in a label.
std::string escaped(std::string_view text) {
  std::string label;
  for (const char letter : detail::printable(text)) {
    if (letter == '"' || letter == '\\') label += '\\';
    label += letter;
    if (letter == '&') label += "amp;";
  }
  return label;
}

std::string label_of(const Node& node, const std::string& name) {
  std::string label = name.empty() ? "" : escaped(name) + "\\n";
  if (!node.is_leaf()) label += escaped(node.name) + "\\n";
  label += to_string(node.shape);
  if (node.dtype != DType::Float32) label += fmt::format(" {}", node.dtype);
  if (!node.device.is_cpu()) label += fmt::format(" {}", node.device);
  return label;
}

}  // namespace

std::string to_dot(const Tensor& output, const DotOptions& options) {
  const detail::TensorState& root = detail::state_of(output, "to_dot");
  GRADUS_CHECK(root.requires_grad,
               "to_dot: the tensor {} has no graph: it comes from no tensor that requires a gradient, or was "
               "computed under NoGrad",
               output.shape());
  std::unordered_map<const Node*, std::string> names;
  for (const auto& [name, tensor] : options.names)
    names.emplace(detail::state_of(tensor, "to_dot").node.get(), name);

  std::string dot = fmt::format(
      "digraph {{\n  graph [rankdir={}, ranksep=0.3, nodesep=0.2]\n"
      "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=11, color=gray50]\n"
      "  edge [color=gray40, arrowsize=0.7]\n",
      options.left_to_right ? "LR" : "TB");
  std::vector<const Node*> nodes{root.node.get()};
  std::unordered_map<const Node*, size_t> numbers{{nodes[0], 0}};
  for (size_t number = 0; number < nodes.size(); ++number) {
    const Node& node = *nodes[number];
    const char* colour = node.is_leaf() ? "#cfe5ff" : number == 0 ? "#d3f0d0" : "#f4f4f4";
    dot +=
        fmt::format("  n{} [label=\"{}\", fillcolor=\"{}\"]\n", number, label_of(node, names[&node]), colour);
    for (const detail::Edge& edge : node.edges) {
      if (!edge.node) continue;
      const auto [input, is_new] = numbers.try_emplace(edge.node.get(), nodes.size());
      if (is_new) nodes.push_back(edge.node.get());
      dot += fmt::format("  n{} -> n{}\n", input->second, number);
    }
  }
  return dot + "}\n";
}

}  // namespace gradus
