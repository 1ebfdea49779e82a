// Noticing values that leave the graph, so that no derivative is dropped in silence.
//
// A value leaves in one of two ways. It is *cut* by detach() or by an op under NoGrad: it is still a
// tensor, and `TensorState::cut_from` follows it from op to op. Or it is *read* by item(), to_vector()
// or data_ptr(), and may then be in anything.
#pragma once

#include <gradus/autograd/observer.h>

#include <span>
#include <vector>

namespace gradus::detail {

/// `x.detach()`.
Tensor detached(const Tensor& x);
/// To be called by whatever hands out the raw values of `x`.
void note_read(const Tensor& x);
/// Whether `y`, which this thread has just computed, may hold values of `x` that have left the graph.
bool may_have_escaped(const Tensor& x, const Tensor& y);

/// Follows a user's closure or hook through a pass that is recorded. A gradient that was made from
/// values which left the graph is tied to their nodes, by a node that throws if a later pass needs
/// to go that way.
class EscapeWatch final : private Observer {
 public:
  enum class Of : uint8_t { Closure, Hook };

  EscapeWatch(const Node& node, std::span<const Tensor> grads, Of subject);
  ~EscapeWatch() override;

  /// The closure has asked for `saved`, and gets `x`.
  void restored(const Tensor& x, const Saved& saved);
  void declare_piecewise_constant() { is_piecewise_constant_ = true; }
  /// `gradient`, tied to all that has escaped into it.
  Tensor guarded(Tensor gradient);

  /// The closure makes `result` from `x` outside the graph.
  void cut(const Tensor& x, const Tensor& result);
  void read(const Tensor& x);
  /// The closure has called a user's op, which answers for the values that it read of its inputs.
  void delegated(const Node& op);
  /// The closure runs a backward pass of its own.
  void pass_began(std::span<const Tensor> outputs, std::span<const Tensor> seeds, bool is_recorded);

 private:
  using Nodes = std::vector<Ref<Node>>;

  void op_ran(const char* op, OpInputs inputs, const Tensor& output) override;
  bool is_grad(const Tensor& x) const;
  bool holds_cut_values(const Tensor& x);
  void cut_inputs();
  void read_cuts();
  bool stems_from(const Node& node, const Node* origin) const;
  Nodes escaped_into(const Tensor& gradient);

  const Node& node_;
  std::span<const Tensor> grads_;  // of each output; one that the pass has not reached is undefined
  Of subject_;
  EscapeWatch* outer_watch_;
  uint64_t start_;  // later nodes, and later cuts, are the closure's
  uint64_t oldest_input_ = UINT64_MAX;
  uint64_t no_grad_scopes_ = no_grad_scopes;
  std::vector<Tensor> arguments_;  // the gradients, and the saved values that were asked for
  Nodes cut_;
  Nodes read_;
  size_t cuts_read_ = 0;
  bool has_cut_inputs_ = false;
  bool is_written_in_ops_ = false;  // it takes its slopes from the graph, and so not from its captures
  bool is_piecewise_constant_ = false;
};

/// Hides what the library does in this scope from the thread's EscapeWatch.
class Unwatched {
 public:
  Unwatched();
  Unwatched(const Unwatched&) = delete;
  Unwatched& operator=(const Unwatched&) = delete;
  ~Unwatched();

  EscapeWatch* suspended() const { return suspended_; }

 private:
  EscapeWatch* suspended_;
};

}  // namespace gradus::detail
