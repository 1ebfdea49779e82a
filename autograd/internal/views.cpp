#include <gradus/autograd/internal/grad_sink.h>
#include <gradus/autograd/internal/part.h>
#include <gradus/core/internal/check.h>

#include <mutex>

namespace gradus::detail {
namespace {

// A module's `to` gives a base other memory, and so parts it from its views.
bool has_base(const TensorState& state) {
  return state.base && &state.base->array.storage() == &state.array.storage();
}

// A tensor that retains its gradient goes on doing so. Its hooks stay with the old value.
void replace_node(TensorState& state, Ref<Node> node) {
  if (state.owns_grad) {
    state.node->sink()->stop_collecting();
    state.node->sink()->set_grad({});
    state.owns_grad = state.requires_grad;
    if (state.owns_grad) node->make_sink().start_collecting(state.array);
  }
  state.node = std::move(node);
  std::atomic_ref(state.requires_grad).store(true, std::memory_order_release);
}

// No observer hears of this node, since when it is made is no part of the program.
Ref<Node> node_of_window(const Array& view, const Tensor& base, auto closure) {
  auto node = Ref<Node>::make<ClosureNode<decltype(closure)>>("view", view, std::move(closure));
  connect(*node, {base});
  return node;
}

}  // namespace

Window::Window(const Array& view, const Array& base, const Dims& order)
    : order_(order), shape_(view.shape()), strides_(view.strides()) {
  offset_ = view.numel() > 0 ? (view.offset() - base.offset()) / element_size(base.dtype()) : 0;
  if (base.permuted(order).is_contiguous() || view.numel() == 0) return;

  // The base has gaps or another order, so each distance is told in its indices first.
  const Strides dense = dense_strides(base.shape(), order_);
  const Dims own_order = base.memory_order();
  const auto in_dense = [&](int64_t distance) {
    int64_t place = 0;
    for (const int64_t dim : own_order) {
      if (base.size(dim) == 1 || base.stride(dim) == 0) continue;
      place += distance / base.stride(dim) * dense[dim];
      distance %= base.stride(dim);
    }
    return place;
  };
  const int64_t first = in_dense(offset_);
  for (int64_t dim = 0; dim < view.dim(); ++dim)
    strides_[dim] = shape_[dim] > 1 ? in_dense(offset_ + strides_[dim]) - first : 0;
  offset_ = first;
}

Tensor as_view_of(const Tensor& source, Tensor view, ViewKind kind) {
  TensorState& from = state_of(source);
  TensorState& state = state_of(view);
  const bool is_second_hand = has_base(from);
  state.base = is_second_hand ? from.base : Ref<TensorState>::share(from);
  state.writes.store(state.base->writes.load(std::memory_order_relaxed), std::memory_order_relaxed);
  if (from.requires_grad && !is_grad_enabled()) kind = ViewKind::Unrecorded;
  state.view_kind = std::max(kind, is_second_hand ? from.view_kind : kind);
  return view;
}

bool has_chosen_strides(const Tensor& x) {
  const TensorState& state = state_of(x);
  const Array& base = has_base(state) ? state.base->array : state.array;
  if (base.dim() < 3 || base.is_contiguous()) return false;
  const Dims order = base.memory_order();
  return order == channels_last(base.dim()) || order == Dims{1, 2, 0};  // the second is a single image's
}

Array with_pytorch_strides(const Tensor& x) {
  const Array base = array_of(base_of(x));
  return Window(array_of(x), base, all_dims(base.dim())).of(base);
}

Tensor as_stand_in_for(const Tensor& source, Tensor result) {
  TensorState& state = state_of(result);
  Storage& storage = array_of(source).storage();
  state.stand_in_tie = storage.tie_for_stand_ins();
  if (&state.array.storage() == &storage) state.original = Ref<TensorState>::share(state_of(base_of(source)));
  return result;
}

bool needs_shortcut(const Tensor& x) {
  const TensorState& state = state_of(x);
  return state.writes.load(std::memory_order_relaxed) > 0 && has_base(state) &&
         state.view_kind == ViewKind::Strided && is_grad_enabled();
}

Tensor base_of(const Tensor& x) {
  const TensorState& state = state_of(x);
  return has_base(state) ? handle_to(state.base) : x;
}

void rebase(const Tensor& base, const Tensor& written) {
  TensorState& state = state_of(base);
  replace_node(state, state_of(written).node);
  state.cut_from = std::max(state.cut_from, state_of(written).cut_from);
  state.writes.fetch_add(1, std::memory_order_release);
}

void follow_base(TensorState& view) {
  if (view.base->cut_from > view.cut_from) view.cut_from = view.base->cut_from;
  const uint32_t writes = view.base->writes.load(std::memory_order_acquire);
  if (view.writes.load(std::memory_order_acquire) == writes) return;
  const std::lock_guard lock(view.mutex);  // threads may share a view that they only read
  if (view.writes.load(std::memory_order_relaxed) == writes) return;

  const Tensor base = handle_to(view.base);
  if (has_base(view) && view.view_kind == ViewKind::Strided) {
    const InView<Whole> part{Window(view.array, view.base->array), {}};
    replace_node(view, node_of_window(view.array, base,
                                      [part](Backward& b) { give_part("view", b, 0, b.grad(), part, {}); }));
  } else if (has_base(view) && view.view_kind == ViewKind::OfUsersOp) {
    replace_node(
        view, node_of_window(view.array, base, [op = view.node->name](Backward&) {
          fail(
              "backward of {}: its result shares memory with its input, which was then written to in "
              "place; have the op return a clone()",
              op);
        }));
  }
  view.writes.store(writes, std::memory_order_release);
}

}  // namespace gradus::detail
