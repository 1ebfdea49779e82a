#include <gradus/autograd/observer.h>

#include <utility>

namespace gradus::detail {
namespace {

constinit thread_local PlaceName* place = nullptr;

void run_inside(Observer* inner, Node& node, Backward& backward, std::span<const Route> routes) {
  if (inner == nullptr) return node.run(backward);
  inner->run_backward(node, routes, [&] { run_inside(inner->outer(), node, backward, routes); });
}

}  // namespace

void begin_scope(ScopeKind kind, std::string_view name) noexcept {
  for (Observer* each = observer; each != nullptr; each = each->outer()) {
    ++each->open_scopes_;
    each->scope_began(kind, name);
  }
}

void end_scope() noexcept {
  for (Observer* each = observer; each != nullptr; each = each->outer()) {
    if (each->open_scopes_ == 0) continue;
    --each->open_scopes_;
    each->scope_ended();
  }
}

void tell_observers(const char* op, OpInputs inputs, const Tensor& output) {
  Node* const node = state_of(output).node.get();
  if (node != nullptr && place != nullptr) node->op_node().place = Ref<PlaceName>::share(*place);
  for (Observer* each = observer; each != nullptr; each = each->outer()) each->op_ran(op, inputs, output);
}

void run_observed(Node& node, Backward& backward, std::span<const Route> routes) {
  const Place origin(node.place);
  run_inside(observer, node, backward, routes);
}

Place::Place(Ref<PlaceName> name) : name_(std::move(name)), previous_(std::exchange(place, name_.get())) {}
Place::~Place() { place = previous_; }
const char* Place::current() { return place != nullptr ? place->text.c_str() : ""; }

}  // namespace gradus::detail
