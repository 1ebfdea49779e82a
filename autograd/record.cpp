#include <gradus/autograd/internal/escapes.h>
#include <gradus/autograd/internal/grad_sink.h>
#include <gradus/autograd/record.h>
#include <gradus/core/internal/check.h>
#include <gradus/kernels/arrays.h>

#include <algorithm>
#include <atomic>

namespace gradus {

void detail::set_input(Node& node, Edge& edge, Node& input) {
  edge.node = Ref<Node>::share(input);
  // The input may come from a thread that has counted further.
  if (input.sequence >= node.sequence) last_sequence = node.sequence = input.sequence + 1;

  // Only a thread's first op on a node can write, so threads that share one do not fight over it. Most
  // nodes are used at once: they get the lowest value there can be, which needs no locked instruction.
  uint64_t first = input.first_use.load(std::memory_order_relaxed);
  if (first <= node.sequence) return;
  if (node.sequence - input.sequence < 16)
    return input.first_use.store(input.sequence + 1, std::memory_order_relaxed);
  while (node.sequence < first && !input.first_use.compare_exchange_weak(first, node.sequence)) continue;
}

uint64_t detail::connect(Node& node, OpInputs inputs) {
  node.edges.reserve(inputs.size());
  uint64_t cut_from = 0;
  for (const OpInput& input : inputs) {
    Edge& edge = node.edges.emplace_back();
    if (!input.tensor->defined()) continue;
    const TensorState& state = state_of(*input.tensor);
    if (input.is_saved) edge.saved = Saved(state.array);
    cut_from = std::max(cut_from, state.cut_from);
    if (state.requires_grad) set_input(node, edge, *state.node);
  }
  return cut_from;
}

void detail::connect(Ref<Node> node, OpInputs inputs, const Tensor& output, SaveOutput save) {
  state_of(output).cut_from = connect(*node, inputs);
  if (save == save_output) node->output = Saved(array_of(output));
  attach(output, std::move(node));
}

void detail::connect(JointNode& node, OpInputs inputs, std::span<const Tensor> outputs, SaveOutput save) {
  const uint64_t cut_from = connect(node, inputs);
  node.inputs = inputs.size();
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Array& values = array_of(outputs[i]);
    if (save == save_output) node.edges.push_back({.node = {}, .saved = Saved(values)});
    if (!is_floating_point(values.dtype())) continue;
    attach(outputs[i], Ref<Node>::make<Port>(node, i, values));
    state_of(outputs[i]).cut_from = cut_from;
  }
}

const Tensor& Backward::fail_for_several(const char* call) const {
  detail::fail("backward of {}: the op has {} outputs, so the closure must name one: b.{}(0)", node_.name,
               grads_.size(), call);
}

bool Backward::has_grad(size_t output) const {
  GRADUS_CHECK(output < grads_.size(), "backward of {}: there is no output {}, as the op recorded {}",
               node_.name, output, grads_.size());
  return grads_[output].defined();
}

Tensor Backward::grad(size_t output) const {
  if (has_grad(output)) return grads_[output];
  const auto& [shape, dtype, device] = static_cast<const detail::JointNode&>(node_).outputs[output];
  return detail::wrap(kernels::filled(kernels::empty(shape, dtype, device), 0));
}

detail::Route& Backward::route(size_t input) const {
  GRADUS_CHECK(input < routes_.size(), "backward of {}: there is no input {}, as the op recorded {}",
               node_.name, input, routes_.size());
  return routes_[input];
}

Tensor Backward::input(size_t input) const {
  route(input);
  return restore(saved(input, "input"), node_.edges[input].node.get());
}

Tensor Backward::output() const { return grads_.size() == 1 ? output(0) : fail_for_several("output"); }

Tensor Backward::output(size_t output) const {
  has_grad(output);  // which checks that there is one
  if (node_.role != detail::Role::Joint) return restore(saved(node_.edges.size(), "output"), &node_);
  auto& joint = static_cast<detail::JointNode&>(node_);
  const detail::Saved& kept = saved(std::min(joint.inputs + output, joint.edges.size()), "output");
  if (!is_grad_enabled() || !is_floating_point(kept.values.dtype())) return restore(kept, nullptr);
  // The joint cannot hold its ports, which hold it. Another port to the same output does as well.
  return restore(
      kept,
      detail::Ref<detail::Node>::make<detail::Port>(joint, output, detail::array_of(kept.values)).get());
}

const detail::Saved& Backward::saved(size_t slot, const char* role) const {
  GRADUS_CHECK(
      !node_.released,
      "backward of {}: the graph has already run once and freed its saved values; to run it a second "
      "time, pass {{.retain_graph = true}} the first time",
      node_.name);
  const auto deferred = [&]() -> const detail::Saved& {
    const detail::Unwatched recomputing;
    return node_.deferred->saved(slot);
  };
  const detail::Saved& saved = node_.deferred ? deferred() : node_.saved(slot);
  GRADUS_CHECK(
      saved.values.defined(),
      "backward of {}: the closure reads an {} that was not saved; pass saved(x) or save_output to record",
      node_.name, role);
  const detail::Array& values = detail::array_of(saved.values);
  GRADUS_CHECK(values.storage().version() == saved.version,
               "backward of {}: its {} {} was changed in place after the op ran (version {}, now {}); call "
               "backward before the write or the optimizer's step, or clone() the value before the op or the "
               "write",
               node_.name, role, values.shape(), saved.version, values.storage().version());
  return saved;
}

Tensor Backward::restore(const detail::Saved& saved, detail::Node* source) const {
  if (watch_ == nullptr && (source == nullptr || !is_grad_enabled())) return saved.values;

  // This pass is being recorded, so the values take their old place in the graph.
  Tensor tensor = detail::values_of(saved.values);
  if (source != nullptr) detail::attach(tensor, detail::Ref<detail::Node>::share(*source));
  if (watch_ != nullptr) watch_->restored(tensor, saved);
  return tensor;
}

const Shape& Backward::input_shape(size_t input) const {
  GRADUS_CHECK(wants(input), "backward of {}: input {} needs no gradient, so its shape is not known",
               node_.name, input);
  return node_.edges[input].node->shape;
}

void Backward::give(size_t input, Tensor gradient) {
  detail::Route& destination = route(input);
  destination.given = true;
  if (destination.sum == nullptr || !gradient.defined()) return;
  const detail::Node& source = *node_.edges[input].node;
  const detail::Array& values = detail::array_of(gradient);
  GRADUS_CHECK(values.shape() == source.shape,
               "backward of {}: input {} has the shape {}, but its gradient has {}", node_.name, input,
               source.shape, values.shape());
  const auto add = [&](Tensor term) {
    if (term.dtype() != source.dtype || term.device() != source.device)
      term = term.to(source.dtype).to(source.device);
    detail::accumulate(*destination.sum, std::move(term));
  };
  if (watch_ == nullptr) return add(std::move(gradient));
  const GradMode recording(true);  // the closure may have turned it off
  const detail::Unwatched adding;
  add(watch_->guarded(std::move(gradient)));
}

void Backward::declare_piecewise_constant() {
  if (watch_ != nullptr) watch_->declare_piecewise_constant();
}

}  // namespace gradus
