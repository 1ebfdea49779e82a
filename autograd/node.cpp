#include <gradus/autograd/internal/grad_sink.h>
#include <gradus/autograd/node.h>

#include <memory>

namespace gradus::detail {

constinit thread_local uint64_t last_sequence = 0;

namespace {

constinit thread_local Node* nodes_to_destroy = nullptr;
constinit thread_local bool is_destroying = false;

}  // namespace

Node::Node(const char* op, const Array& result)
    : name(op),
      sequence(++last_sequence),
      dtype(result.dtype()),
      device(result.device()),
      shape(result.shape()) {}

JointNode::JointNode(const char* op, std::span<const Tensor> results) : Node(op, array_of(results[0])) {
  role = Role::Joint;
  outputs.reserve(results.size());
  for (const Tensor& result : results) outputs.push_back({result.shape(), result.dtype(), result.device()});
}

Port::Port(JointNode& joint, size_t output, const Array& result) : Node(joint.name, result), index(output) {
  role = Role::Port;
  edges.emplace_back();
  set_input(*this, edges[0], joint);
}

Node::~Node() { delete sink(); }

void Node::release_saved_values() {
  const auto release = [&](Saved& saved) {
    if (!saved.values.defined()) return;
    saved = {};
    released = true;
  };
  for (Edge& edge : edges) release(edge.saved);
  release(output);
  if (std::exchange(deferred, {})) released = true;
}

GradSink& Node::make_sink() {
  GradSink* existing = sink();
  if (existing != nullptr) return *existing;
  auto made = std::make_unique<GradSink>();
  return sink_.compare_exchange_strong(existing, made.get()) ? *made.release() : *existing;
}

// Deleting a node drops its inputs' nodes. They wait in a list, so that a deep graph needs no stack.
void Node::destroy() noexcept {
  next_to_destroy_ = std::exchange(nodes_to_destroy, this);
  if (std::exchange(is_destroying, true)) return;
  while (nodes_to_destroy != nullptr)
    delete std::exchange(nodes_to_destroy, nodes_to_destroy->next_to_destroy_);
  is_destroying = false;
}

}  // namespace gradus::detail
