// The graph. A tensor points to the node of the op that made it, and a node to the nodes of its
// inputs. Nothing points forwards, so a graph lives exactly as long as its results do.
#pragma once

#include <gradus/autograd/tensor.h>

#include <array>
#include <atomic>
#include <span>
#include <string>

namespace gradus {

class Backward;

namespace detail {

/// Values that a backward closure needs, and the version that their storage had when they were used.
struct Saved {
  Saved() = default;
  explicit Saved(const Array& array) : values(wrap(array)), version(array.storage().version()) {}

  Tensor values;  ///< outside the graph, so that a node can hold its own output
  uint64_t version = 0;
};

/// One input of an op.
struct Edge {
  Ref<Node> node;  ///< null if the input needs no gradient
  Saved saved;
};

/// Stands in for the saved values of a node that has given them up, as under `checkpoint`.
class DeferredValues : public RefCounted {
 public:
  /// Those of an input, or past the last input those of the output.
  virtual const Saved& saved(size_t slot) = 0;
};

/// The name of a part of a model, which the nodes that were made there share.
struct PlaceName final : RefCounted {
  explicit PlaceName(std::string name) : text(std::move(name)) {}

  std::string text;
};

/// What is known of a closure's second derivatives. See escapes.h.
enum class Trust : uint8_t {
  Library,       ///< they are tested
  User,          ///< it is watched for values that leave the graph
  UserCaptures,  ///< also, it holds numbers that may have been worked out from its inputs' raw values
};

enum class Role : uint8_t {
  Single,
  Joint,     ///< of an op of several outputs
  Port,      ///< of one of those, which only hands its gradient to the joint
  Shortcut,  ///< of a part of a view: a pass takes either its first edge, to that, or its last, to the base
};

class GradSink;

/// A recorded op, or a leaf: a node with no edges.
class Node : public RefCounted {
 public:
  Node(const char* op, const Array& result);
  ~Node() override;

  /// Runs the backward closure.
  virtual void run(Backward& /*backward*/) {}

  bool is_leaf() const { return edges.empty(); }
  /// The node that has the op's closure and inputs: this one, unless it is a Port.
  Node& op_node() { return role == Role::Port ? *edges[0].node : *this; }
  /// What the node keeps of an input, or past the last input of the output.
  Saved& saved(size_t slot) { return slot < edges.size() ? edges[slot].saved : output; }
  void release_saved_values();

  /// Where the gradient's hooks and its sum are. Null for the many nodes that have neither.
  GradSink* sink() const { return sink_.load(std::memory_order_acquire); }
  GradSink& make_sink();

  const char* name;
  Ref<PlaceName> place;  ///< where the op ran, if it was observed
  uint64_t sequence;     ///< higher than that of its inputs, and of all that its thread made before
  std::vector<Edge, PoolAllocator<Edge>> edges;
  Saved output;
  Ref<DeferredValues> deferred;
  bool released = false;
  Trust trust = Trust::Library;
  Role role = Role::Single;

  // What the result's gradient must be like.
  DType dtype;
  Device device;
  Shape shape;

  // What lets `grad` skip a part of the graph. See goals.h.
  std::atomic<uint64_t> first_use = UINT64_MAX;         ///< no op on this node has a lower `sequence`
  std::array<std::atomic<uint64_t>, 3> dead_end_for{};  ///< the keys of goals that do not lie behind it

 private:
  void destroy() noexcept override;

  std::atomic<GradSink*> sink_ = nullptr;
  Node* next_to_destroy_ = nullptr;
};

/// The node of an op of several outputs. If it saves them, they follow its inputs among the edges.
class JointNode : public Node {
 public:
  struct Output {
    Shape shape;
    DType dtype;
    Device device;
  };

  JointNode(const char* op, std::span<const Tensor> results);

  std::vector<Output> outputs;
  size_t inputs = 0;
};

/// The node of one of those outputs.
class Port final : public Node {
 public:
  Port(JointNode& joint, size_t output, const Array& result);

  size_t index;
};

/// The highest `sequence` that this thread has given out.
extern constinit thread_local uint64_t last_sequence;

/// Points one of the edges of `node` at `input`.
void set_input(Node& node, Edge& edge, Node& input);

/// Makes `tensor` the result of `node`.
inline void attach(const Tensor& tensor, Ref<Node> node) {
  TensorState& state = state_of(tensor);
  state.node = std::move(node);
  state.requires_grad = true;
}

}  // namespace detail
}  // namespace gradus
