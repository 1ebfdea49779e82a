#include <gradus/autograd/node.h>
#include <gradus/nn/module/buffer.h>
#include <gradus/nn/module/internal/copies.h>

#include <utility>

namespace gradus::nn {

Buffer::Buffer(Tensor values)
    : Tensor(values.defined() && values.requires_grad() ? values.detach() : std::move(values)) {
  if (!defined()) return;
  // Like a frozen parameter it gets a leaf, by which `UseCheck` tells it from a constant.
  detail::TensorState& state = detail::state_of(*this);
  if (state.has_one_owner() && !state.node && is_floating_point(dtype()))
    state.node = detail::Ref<detail::Node>::make("leaf", state.array);
}

Buffer::Buffer(const Buffer& other) : Tensor(other) {
  if (auto* copying = detail::Copying::current()) copying->buffers_read.push_back(&other);
}

}  // namespace gradus::nn
