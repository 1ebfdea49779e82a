#include <gradus/core/internal/check.h>
#include <gradus/nn/layers/internal/new_parameter.h>
#include <gradus/nn/sequences/internal/recurrent_support.h>

namespace gradus::detail {

kernels::Cell elman_cell(nn::Nonlinearity nonlinearity) {
  GRADUS_CHECK(nonlinearity == nn::Nonlinearity::Tanh || nonlinearity == nn::Nonlinearity::Relu,
               "rnn: the nonlinearity must be Tanh or Relu");
  return nonlinearity == nn::Nonlinearity::Tanh ? kernels::Cell::Tanh : kernels::Cell::Relu;
}

nn::RecurrentWeights new_recurrent_weights(kernels::Cell cell, int64_t input_size, int64_t hidden_size,
                                           bool bias) {
  GRADUS_CHECK(input_size >= 0 && hidden_size > 0, "{}: cannot go from {} features to {} hidden units",
               name_of(cell), input_size, hidden_size);
  const int64_t rows = Shape(kernels::gate_count(cell), hidden_size).numel();
  return {new_parameter({rows, input_size}, hidden_size), new_parameter({rows, hidden_size}, hidden_size),
          bias ? new_parameter(rows, hidden_size) : Tensor{},
          bias ? new_parameter(rows, hidden_size) : Tensor{}};
}

void check_recurrent_inputs(kernels::Cell cell, const nn::RecurrentWeights& weights, const Tensor& x,
                            const nn::LSTMState& state, const Shape& state_shape) {
  GRADUS_CHECK(x.size(-1) == weights.weight_ih.size(-1),
               "{}: the input {} has {} features, the weight {} takes {}", name_of(cell), x.shape(),
               x.size(-1), weights.weight_ih.shape(), weights.weight_ih.size(-1));
  for (const Tensor* part : {&state.h, &state.c})
    GRADUS_CHECK(!part->defined() || part->shape() == state_shape, "{}: the input {} needs a {} {}, not {}",
                 name_of(cell), x.shape(), part == &state.h ? "state" : "cell state", state_shape,
                 part->shape());
}

}  // namespace gradus::detail
