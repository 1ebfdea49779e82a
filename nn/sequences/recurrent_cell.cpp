#include <gradus/core/internal/check.h>
#include <gradus/nn/module/internal/call.h>
#include <gradus/nn/sequences/internal/recurrent_support.h>

namespace gradus::nn {

LSTMState LSTMState::detach() const {
  return detail::map_state(*this, [](const Tensor& part) { return part.detach(); });
}

RecurrentCell::RecurrentCell(kernels::Cell cell, int64_t input_size, int64_t hidden_size, bool bias)
    : RecurrentWeights(detail::new_recurrent_weights(cell, input_size, hidden_size, bias)), cell_(cell) {}

LSTMState RecurrentCell::step(const Tensor& x, const LSTMState& state) {
  return detail::call_in(*this, [&] {
    GRADUS_CHECK(x.dim() == 1 || x.dim() == 2,
                 "{}: the input {} of a cell is not [batch, features] or [features]", detail::name_of(cell_),
                 x.shape());
    Shape state_shape = x.shape();
    state_shape[x.dim() - 1] = weight_hh.size(-1);
    detail::check_recurrent_inputs(cell_, *this, x, state, state_shape);
    const auto with_batch = [](const Tensor& part) { return part.dim() == 1 ? part.unsqueeze(0) : part; };
    const detail::RecurrentResults next =
        detail::recur(cell_, false, *this, with_batch(x), detail::map_state(state, with_batch));
    return detail::map_state({next.hidden, next.memory},
                             [&](const Tensor& part) { return x.dim() == 1 ? part[0] : part; });
  });
}

RNNCell::RNNCell(int64_t input_size, int64_t hidden_size, const RNNCellOptions& options)
    : RecurrentCell(detail::elman_cell(options.nonlinearity), input_size, hidden_size, options.bias) {}

GRUCell::GRUCell(int64_t input_size, int64_t hidden_size, const GatedCellOptions& options)
    : RecurrentCell(kernels::Cell::Gru, input_size, hidden_size, options.bias) {}

LSTMCell::LSTMCell(int64_t input_size, int64_t hidden_size, const GatedCellOptions& options)
    : RecurrentCell(kernels::Cell::Lstm, input_size, hidden_size, options.bias) {}

}  // namespace gradus::nn
