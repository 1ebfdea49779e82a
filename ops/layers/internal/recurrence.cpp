// A node has one output, so this op's is all of its states, stacked: the history of hidden states
// and then an LSTM's last cell state. The results are views of that.
#include <gradus/ops/creation.h>
#include <gradus/ops/elementwise/activation.h>
#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/internal/composed.h>
#include <gradus/ops/internal/precision.h>
#include <gradus/ops/layers/internal/recurrence.h>
#include <gradus/ops/linalg/matmul.h>
#include <gradus/ops/reduce/reduce.h>
#include <gradus/ops/shape/join.h>
#include <gradus/ops/shape/views.h>

#include <algorithm>
#include <bitset>

namespace gradus::detail {
namespace {

using kernels::Cell;

enum Input : size_t { kX, kWeightIh, kWeightHh, kBiasIh, kBiasHh, kHidden, kMemory, kGates, kMemories };

// Takes the state one step on, from the input's share of the gates and the state's own.
void composed_step(Cell cell, const Tensor& input, const Tensor& recurrent, Tensor& hidden, Tensor& memory) {
  const int64_t units = hidden.size(1);
  const auto gate = [&](const Tensor& all, int64_t index) { return narrow(all, 1, index * units, units); };
  const Tensor both = input + recurrent;
  if (cell == Cell::Lstm) {
    memory = sigmoid(gate(both, 1)) * memory + sigmoid(gate(both, 0)) * tanh(gate(both, 2));
    hidden = sigmoid(gate(both, 3)) * tanh(memory);
  } else if (cell == Cell::Gru) {
    const Tensor candidate = tanh(gate(input, 2) + sigmoid(gate(both, 0)) * gate(recurrent, 2));
    hidden = candidate + sigmoid(gate(both, 1)) * (hidden - candidate);
  } else {
    hidden = cell == Cell::Tanh ? tanh(both) : relu(both);
  }
}

Tensor composed(Cell cell, bool reversed, const std::vector<Tensor>& in) {
  const Tensor& x = in[kX];
  const Tensor none = zeros({x.size(1), in[kWeightHh].size(1)}, {.dtype = x.dtype(), .device = x.device()});
  Tensor hidden = in[kHidden].defined() ? in[kHidden] : none;
  Tensor memory = in[kMemory].defined() ? in[kMemory] : none;
  const Tensor shares = linear(x, in[kWeightIh], in[kBiasIh]);
  std::vector<Tensor> states{hidden};
  for (int64_t step = 0; step < x.size(0); ++step) {
    composed_step(cell, shares[reversed ? -1 - step : step], linear(hidden, in[kWeightHh], in[kBiasHh]),
                  hidden, memory);
    states.push_back(hidden);
  }
  if (reversed) std::ranges::reverse(states);
  if (cell == Cell::Lstm) states.push_back(memory);
  return stack(states);
}

// [T, B, N] as [T B, N].
Array as_rows(const Array& x) { return *x.reshaped({x.size(0) * x.size(1), x.size(2)}); }

void fused_backward(Backward& b, Cell cell, bool reversed, bool has_memories) {
  const Array gates = array_of(b.input(kGates));
  const Array states = array_of(b.output());
  const int64_t steps = gates.size(0);
  const Tensor weight = b.input(kWeightHh);
  const kernels::Recurrence recurrence{.cell = cell,
                                       .reversed = reversed,
                                       .weight = array_of(weight),
                                       .bias = {},
                                       .gates = gates,
                                       .hidden = states.sliced(0, 0, steps + 1),
                                       .memory = optional_array(input_if(b, kMemories, has_memories))};
  const Array state_grads = gradient_buffer(b, states);
  if (state_grads.data() != array_of(b.grad()).data()) kernels::copy(array_of(b.grad()), state_grads);
  const Array input_share = kernels::empty_like(gates);
  const kernels::RecurrenceGradients gradients{
      .hidden = state_grads.sliced(0, 0, steps + 1),
      .memory = cell == Cell::Lstm ? state_grads.selected(0, steps + 1) : Array{},
      .input_share = input_share,
      .recurrent_share = cell == Cell::Gru ? kernels::empty_like(gates) : input_share};
  kernels::backend(gates).recur_backward(recurrence, gradients);

  const Tensor input_grad = wrap(as_rows(input_share));
  const Tensor recurrent_grad = wrap(as_rows(gradients.recurrent_share));
  const Tensor earlier_states = wrap(as_rows(states.sliced(0, reversed ? 1 : 0, steps)));
  if (b.wants(kX)) b.give(kX, reshape(matmul(input_grad, b.input(kWeightIh)), b.input_shape(kX)));
  if (b.wants(kWeightIh)) b.give(kWeightIh, matmul(input_grad.t(), flatten(b.input(kX), 0, 1)));
  if (b.wants(kWeightHh)) b.give(kWeightHh, matmul(recurrent_grad.t(), earlier_states));
  if (b.wants(kBiasIh) || b.wants(kBiasHh)) {
    const Tensor bias_grad = sum(input_grad, 0);
    b.give(kBiasIh, bias_grad);
    b.give(kBiasHh, cell == Cell::Gru ? sum(recurrent_grad, 0) : bias_grad);
  }
  if (b.wants(kHidden))
    b.give(kHidden, wrap(state_grads.selected(0, recurrence.before(0))) +
                        matmul(wrap(gradients.recurrent_share.selected(0, recurrence.position(0))), weight));
  if (b.wants(kMemory)) b.give(kMemory, wrap(gradients.memory));
}

void check_inputs(Cell cell, const RecurrentInputs& in) {
  const char* const op = name_of(cell);
  const Array& x = float_array(in.x, op);
  const int64_t units = in.weight_hh.size(-1);
  const int64_t rows = kernels::gate_count(cell) * units;
  const auto check = [&](const char* role, const Array& other, const Shape& shape) {
    check_matches(op, x, role, other);
    GRADUS_CHECK(!other.defined() || other.shape() == shape, "{}: the {} is {}, but must be {}", op, role,
                 other.shape(), shape);
  };
  check("weight_ih", array_of(in.weight_ih, op), {rows, x.size(2)});
  check("weight_hh", array_of(in.weight_hh, op), {rows, units});
  check("bias_ih", optional_array(in.bias_ih), rows);
  check("bias_hh", optional_array(in.bias_hh), rows);
  check("state", optional_array(in.hidden), {x.size(1), units});
  check("cell state", optional_array(in.memory), {x.size(1), units});
}

void start_from(const Tensor& state, const Array& place) {
  state.defined() ? kernels::copy(array_of(state), place) : kernels::backend(place).fill(0, place);
}

Tensor all_states(Cell cell, bool reversed, const RecurrentInputs& in) {
  const Array& x = array_of(in.x);
  const int64_t steps = x.size(0);
  const auto for_each_row = [&](int64_t count, int64_t width) {
    return kernels::empty({count, x.size(1), width}, x.dtype(), x.device());
  };
  const int64_t units = in.weight_hh.size(1);
  const bool has_memories = kernels::gate_count(cell) > 1;
  Array states = for_each_row(steps + (cell == Cell::Lstm ? 2 : 1), units);
  const Array gates = for_each_row(steps, in.weight_hh.size(0));
  const Array memories = has_memories ? for_each_row(steps + 1, units) : Array{};
  const kernels::Recurrence recurrence{cell,
                                       reversed,
                                       array_of(in.weight_hh),
                                       optional_array(in.bias_hh),
                                       gates,
                                       states.sliced(0, 0, steps + 1),
                                       memories};

  kernels::Backend& backend = kernels::backend(x);
  backend.matmul(as_rows(x), array_of(in.weight_ih).transposed(0, 1), optional_array(in.bias_ih),
                 as_rows(gates));
  start_from(in.hidden, states.selected(0, recurrence.before(0)));
  if (cell == Cell::Lstm) start_from(in.memory, memories.selected(0, recurrence.before(0)));
  backend.recur(recurrence);
  if (cell == Cell::Lstm)
    kernels::copy(memories.selected(0, recurrence.before(steps)), states.selected(0, steps + 1));

  const Tensor saved_gates = wrap(gates);
  const Tensor saved_memories = has_memories ? wrap(memories) : Tensor{};
  const std::vector<OpInput> inputs{saved(in.x),       saved(in.weight_ih), saved(in.weight_hh),
                                    saved(in.bias_ih), saved(in.bias_hh),   saved(in.hidden),
                                    saved(in.memory),  saved(saved_gates),  saved(saved_memories)};
  std::bitset<kMemories + 1> defined;
  for (size_t i = 0; i < inputs.size(); ++i) defined[i] = inputs[i].tensor->defined();
  return record(name_of(cell), wrap(std::move(states)), inputs, save_output, [=](Backward& b) {
    if (!is_grad_enabled()) return fused_backward(b, cell, reversed, defined[kMemories]);
    std::vector<Tensor> values;
    for (size_t i = 0; i < kGates; ++i) values.push_back(input_if(b, i, defined[i]));
    give_composed(b, values,
                  [&](const std::vector<Tensor>& again) { return composed(cell, reversed, again); });
  });
}

}  // namespace

const char* name_of(Cell cell) { return cell == Cell::Lstm ? "lstm" : cell == Cell::Gru ? "gru" : "rnn"; }

RecurrentResults recur(Cell cell, bool reversed, const RecurrentInputs& inputs) {
  RecurrentInputs in = inputs;
  const Precision cast;
  for (Tensor* input :
       {&in.x, &in.weight_ih, &in.weight_hh, &in.bias_ih, &in.bias_hh, &in.hidden, &in.memory})
    *input = cast.low(*input);
  check_inputs(cell, in);
  in.x = in.x.contiguous();
  const int64_t steps = in.x.size(0);
  const Tensor states = all_states(cell, reversed, in);
  return {narrow(states, 0, reversed ? 0 : 1, steps), states[reversed ? 0 : steps],
          cell == Cell::Lstm ? states[-1] : Tensor{}};
}

}  // namespace gradus::detail
