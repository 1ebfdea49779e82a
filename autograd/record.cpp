#include <gradus/autograd/internal/escapes.h>
#include <gradus/autograd/internal/grad_sink.h>
#include <gradus/autograd/record.h>
#include <gradus/core/internal/check.h>
#include <gradus/kernels/arrays.h>

#include <algorithm>

namespace gradus {
namespace {

// Only a thread's first op on a node can write, so threads that share one do not fight over it. Most
// nodes are used at once: they get the lowest value there can be, which needs no locked instruction.
void note_use(detail::Node& node, uint64_t sequence) {
  uint64_t first = node.first_use.load(std::memory_order_relaxed);
  if (first <= sequence) return;
  if (sequence - node.sequence < 16)
    return node.first_use.store(node.sequence + 1, std::memory_order_relaxed);
  while (sequence < first && !node.first_use.compare_exchange_weak(first, sequence)) continue;
}

// As `is_disposable`, but in a recorded pass the tensor may have a node, which the next one will follow.
bool may_add_to(const Tensor& sum) {
  const detail::TensorState& state = detail::state_of(sum);
  const detail::Storage& storage = state.array.storage();
  return state.has_one_owner() && (!state.node || is_grad_enabled()) && storage.has_one_owner() &&
         !storage.is_borrowed() && state.array.is_dense();
}

}  // namespace

void detail::connect(Ref<Node> node, OpInputs inputs, const Tensor& output, SaveOutput save) {
  node->edges.reserve(inputs.size());
  uint64_t cut_from = 0;
  for (const OpInput& input : inputs) {
    Edge& edge = node->edges.emplace_back();
    if (!input.tensor->defined()) continue;
    const TensorState& state = state_of(*input.tensor);
    if (input.is_saved) edge.saved = Saved(state.array);
    cut_from = std::max(cut_from, state.cut_from);
    if (!state.requires_grad) continue;
    edge.node = state.node;
    // The input may come from a thread that has counted further.
    if (edge.node->sequence >= node->sequence) last_sequence = node->sequence = edge.node->sequence + 1;
    note_use(*edge.node, node->sequence);
  }
  state_of(output).cut_from = cut_from;
  if (save == save_output) node->output = Saved(array_of(output));
  attach(output, std::move(node));
}

detail::Route& Backward::route(size_t input) const {
  GRADUS_CHECK(input < routes_.size(), "backward of {}: there is no input {}, as the op recorded {}",
               node_.name, input, routes_.size());
  return routes_[input];
}

Tensor Backward::input(size_t input) const {
  route(input);
  return restore(input, node_.edges[input].node.get(), "input");
}

Tensor Backward::output() const { return restore(node_.edges.size(), &node_, "output"); }

Tensor Backward::restore(size_t slot, detail::Node* source, const char* role) const {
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
               "backward before the write or the optimizer's step, or write to a clone()",
               node_.name, role, values.shape(), saved.version, values.storage().version());
  if (watch_ == nullptr && (source == nullptr || !is_grad_enabled())) return saved.values;

  // This pass is being recorded, so the values take their old place in the graph.
  Tensor tensor = detail::wrap(values);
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

Tensor& detail::running_gradient(Backward& backward, size_t input, DType dtype) {
  Route& route = backward.route(input);
  const Node& source = *backward.node_.edges[input].node;
  route.given = true;
  route.part = &backward.grad();
  Tensor& sum = *route.sum;
  if (!sum.defined()) {
    const Array& grad = array_of(backward.grad());
    const Dims order =
        grad.dim() == source.shape.size() ? grad.memory_order() : all_dims(source.shape.size());
    sum = wrap(kernels::filled(kernels::empty(source.shape, order, dtype, source.device), 0));
  }
  if (promote_types(sum.dtype(), dtype) != sum.dtype()) sum = sum.to(dtype);
  if (!may_add_to(sum)) sum = sum.clone();
  return sum;
}

}  // namespace gradus
