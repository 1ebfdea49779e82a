#include <gradus/autograd/internal/escapes.h>
#include <gradus/autograd/internal/library_ops.h>
#include <gradus/autograd/internal/views.h>
#include <gradus/core/internal/check.h>

#include <algorithm>
#include <string_view>
#include <utility>

namespace gradus::detail {

constinit thread_local uint64_t no_grad_scopes = 0;

namespace {

struct Reading {
  uint64_t origin = 0;
  uint64_t time = 0;  // the thread's `last_sequence`
};

constinit thread_local EscapeWatch* watch = nullptr;
constinit thread_local Reading last_reading;

// The `sequence` of the newest node whose values are in `x`, or 0.
uint64_t origin_of(const TensorState& x) { return x.requires_grad ? x.node->sequence : x.cut_from; }

bool is_stepwise(std::string_view op) {
  return op == "sign" || op == "floor" || op == "ceil" || op == "round" || op == "trunc";
}

bool is_zero(const Tensor& x) {
  return std::ranges::none_of(x.to_vector<bool>(), [](bool is_set) { return is_set; });
}

}  // namespace

Tensor detached(const Tensor& x) {
  const TensorState& state = state_of(x, "detach");
  Tensor result = wrap(state.array);
  state_of(result).cut_from = origin_of(state);
  state_of(result).stand_in_tie = (state.base ? *state.base : state).stand_in_tie;
  if (watch != nullptr) watch->cut(x, result);
  return result;
}

void note_read(const Tensor& x) {
  if (const uint64_t origin = origin_of(state_of(x))) last_reading = {origin, last_sequence};
  if (watch != nullptr) watch->read(x);
}

void pass_on_cuts(OpInputs inputs, const Tensor& output) {
  uint64_t origin = 0;
  if (is_floating_point(output.dtype()))
    for (const OpInput& input : inputs)
      if (input.tensor->defined()) origin = std::max(origin, origin_of(state_of(*input.tensor)));
  state_of(output).cut_from = origin;
}

bool may_have_escaped(const Tensor& x, const Tensor& y) {
  const uint64_t since = origin_of(state_of(x));
  return state_of(y).cut_from >= since || std::min(last_reading.origin, last_reading.time) >= since;
}

void distrust(Node& node, OpInputs inputs, std::span<const Tensor> outputs, bool may_hold_reals) {
  for (const Tensor& output : outputs)
    for (const auto& [input, is_saved] : inputs)
      if (input->defined() && output.requires_grad() &&
          &array_of(*input).storage() == &array_of(output).storage())
        as_view_of(*input, output, ViewKind::OfUsersOp);

  const auto is_input = [&](uint64_t origin) {
    return origin != 0 && std::ranges::any_of(node.edges, [&](const Edge& edge) {
             return edge.node && edge.node->sequence == origin;
           });
  };
  const bool has_read_input = last_reading.time + 1 == node.sequence && is_input(last_reading.origin);
  node.trust = may_hold_reals && has_read_input ? Trust::UserCaptures : Trust::User;
  // A saved value that the op worked out from an input is no constant.
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Edge& edge = node.edges[i];
    if (edge.node || !edge.saved.values.defined()) continue;
    const uint64_t origin = state_of(*inputs[i].tensor).cut_from;
    if (is_input(origin)) state_of(edge.saved.values).cut_from = origin;
  }
  if (watch != nullptr) watch->delegated(node);
}

EscapeWatch::EscapeWatch(const Node& node, std::span<const Tensor> grads, Of subject)
    : node_(node),
      grads_(grads),
      subject_(subject),
      outer_watch_(watch),
      start_(last_sequence = std::max(last_sequence, node.sequence) + 1) {
  for (const Tensor& grad : grads)
    if (grad.defined()) arguments_.push_back(grad);
  if (subject == Of::Closure)  // what a hook captures is a constant to it
    for (const Edge& edge : node.edges)
      if (edge.node) oldest_input_ = std::min(oldest_input_, edge.node->sequence);
  watch = this;
}

EscapeWatch::~EscapeWatch() { watch = outer_watch_; }

void EscapeWatch::restored(const Tensor& x, const Saved& saved) {
  arguments_.push_back(x);
  is_written_in_ops_ |= x.requires_grad();
  if (state_of(saved.values).cut_from == 0) return;
  cut_inputs();
  state_of(x).cut_from = start_;
}

void EscapeWatch::cut_inputs() {
  if (std::exchange(has_cut_inputs_, true)) return;
  for (const Edge& edge : node_.edges)
    if (edge.node) cut_.push_back(edge.node);
}

bool EscapeWatch::is_grad(const Tensor& x) const {
  return std::ranges::any_of(grads_, [&](const Tensor& grad) { return x.is_same(grad); });
}

// If so, `cut_` has their nodes.
bool EscapeWatch::holds_cut_values(const Tensor& x) {
  if (!x.defined() || !is_floating_point(x.dtype()) || is_grad(x)) return false;
  const TensorState& state = state_of(x);
  if (state.cut_from >= start_) return true;
  const bool is_from_forward = state.cut_from >= oldest_input_ && state.cut_from <= node_.sequence;
  if (is_from_forward && !state.requires_grad) return cut_inputs(), true;

  // A write in place is no op, so any cut value may be in its target, and under NoGrad any value at all.
  const Storage& storage = state.array.storage();
  const auto shares_storage = [&](const Tensor& other) { return &array_of(other).storage() == &storage; };
  if (storage.version() == 0 || std::ranges::any_of(arguments_, shares_storage)) return false;
  if (no_grad_scopes != no_grad_scopes_)
    for (const Tensor& argument : arguments_)
      if (argument.requires_grad()) cut_.push_back(state_of(argument).node);
  return !cut_.empty();
}

void EscapeWatch::cut(const Tensor& x, const Tensor& result) {
  if (x.requires_grad()) cut_.push_back(state_of(x).node);
  state_of(result).cut_from = holds_cut_values(x) || x.requires_grad() ? start_ : 0;
}

void EscapeWatch::op_ran(const char* op, OpInputs inputs, const Tensor& output) {
  if (watch != this) return;
  bool is_cut = false;
  if (is_floating_point(output.dtype()) && !is_stepwise(op)) {
    for (const OpInput& input : inputs) {
      const Tensor& x = *input.tensor;
      const bool is_dropped = x.defined() && x.requires_grad() && !output.requires_grad();
      if (is_dropped) cut_.push_back(state_of(x).node);
      is_cut |= holds_cut_values(x) || is_dropped;
    }
  }
  state_of(output).cut_from = is_cut ? start_ : 0;
}

void EscapeWatch::read_cuts() {
  for (; cuts_read_ < cut_.size(); ++cuts_read_) read_.push_back(cut_[cuts_read_]);
}

void EscapeWatch::read(const Tensor& x) {
  if (x.requires_grad()) read_.push_back(state_of(x).node);
  if (holds_cut_values(x)) read_cuts();
}

void EscapeWatch::delegated(const Node& op) {
  is_written_in_ops_ = true;
  for (const Edge& edge : op.edges)
    if (edge.node)
      std::erase_if(read_, [&](const Ref<Node>& node) { return stems_from(*node, edge.node.get()); });
}

// Cut values cannot be followed through a pass.
void EscapeWatch::pass_began(std::span<const Tensor> outputs, std::span<const Tensor> seeds,
                             bool is_recorded) {
  if (!is_recorded) read_cuts();
  for (const std::span<const Tensor> tensors : {outputs, seeds})
    for (const Tensor& x : tensors)
      if (x.defined() && (!is_recorded || holds_cut_values(x))) is_recorded ? read_cuts() : read(x);
}

// Whether `node` is `origin`, or the closure made it from that alone, as `contiguous()` does.
bool EscapeWatch::stems_from(const Node& node, const Node* origin) const {
  const auto has_node = [](const Edge& edge) { return static_cast<bool>(edge.node); };
  const Node* step = &node;
  while (step != origin && step->sequence > start_ && std::ranges::count_if(step->edges, has_node) == 1)
    step = std::ranges::find_if(step->edges, has_node)->node.get();
  return step == origin;
}

EscapeWatch::Nodes EscapeWatch::escaped_into(const Tensor& gradient) {
  if (is_grad(gradient)) return {};
  Nodes escaped = read_;
  const bool trusts_captures =
      subject_ == Of::Hook || node_.trust != Trust::UserCaptures || is_written_in_ops_;
  if (!trusts_captures) cut_inputs();
  if (holds_cut_values(gradient) || !trusts_captures) escaped.insert(escaped.end(), cut_.begin(), cut_.end());

  Nodes grad_nodes;
  bool has_constant_grad = false;
  for (const Tensor& grad : grads_) {
    if (!grad.defined()) continue;
    grad.requires_grad() ? grad_nodes.push_back(state_of(grad).node) : void(has_constant_grad = true);
  }
  if (is_piecewise_constant_)
    std::erase_if(escaped, [&](const Ref<Node>& node) {
      return std::ranges::none_of(grad_nodes,
                                  [&](const Ref<Node>& grad) { return stems_from(*node, grad.get()); });
    });
  // A closure's result is linear in its gradients, and so is zero if it depends on none.
  if (subject_ == Of::Closure && !has_constant_grad && !gradient.requires_grad() && !is_zero(gradient))
    escaped.insert(escaped.end(), grad_nodes.begin(), grad_nodes.end());
  return escaped;
}

Tensor EscapeWatch::guarded(Tensor gradient) {
  const Unwatched guarding;
  std::vector<Tensor> sources{gradient};
  for (Ref<Node>& node : escaped_into(gradient))
    attach(sources.emplace_back(wrap(array_of(gradient))), std::move(node));
  if (sources.size() == 1) return gradient;

  const auto refuse = [op = node_.name, subject = subject_, count = sources.size()](Backward& b) {
    for (size_t i = 1; i < count; ++i) {
      GRADUS_CHECK(
          !b.wants(i) || subject == Of::Hook,
          "backward of {}: the closure leaves the graph, by item(), to_vector(), data_ptr(), detach(), "
          "NoGrad or a value kept from forward, so this second derivative or jvp would be wrong; write it "
          "in ops on b.grad(), b.input() and b.output(), or call b.declare_piecewise_constant() if that "
          "value has no slope",
          op);
      GRADUS_CHECK(
          !b.wants(i),
          "backward of {}: a hook on this tensor leaves the graph, by item(), to_vector(), data_ptr(), "
          "detach() or NoGrad, so its result has no derivative; write the hook in ops on its argument",
          op);
    }
    b.give(0, b.grad());
  };
  return record("escape", std::move(gradient), std::vector<OpInput>(sources.begin(), sources.end()), refuse);
}

Unwatched::Unwatched() : suspended_(std::exchange(watch, nullptr)) {}
Unwatched::~Unwatched() { watch = suspended_; }

}  // namespace gradus::detail
