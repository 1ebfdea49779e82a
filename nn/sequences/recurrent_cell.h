// One step of a recurrent network. An input is [batch, input_size], or [input_size] on its own. A
// state is [batch, hidden_size] or [hidden_size] to match, and zeros if it is left out.
#pragma once

#include <gradus/nn/init.h>
#include <gradus/nn/module/module.h>

namespace gradus::kernels {
enum class Cell : uint8_t;
}

namespace gradus::nn {

/// The parameters of one cell, with its gates stacked in PyTorch's order.
struct RecurrentWeights {
  Tensor weight_ih;  ///< [gates * hidden_size, input_size]
  Tensor weight_hh;  ///< [gates * hidden_size, hidden_size]
  Tensor bias_ih;    ///< [gates * hidden_size], or undefined
  Tensor bias_hh;
};

/// An LSTM's hidden state and cell state.
struct LSTMState {
  Tensor h{};
  Tensor c{};

  /// The same state outside the graph, to carry into the next stretch of a long sequence.
  LSTMState detach() const;
};

/// What the cells share.
class RecurrentCell : public Module, public RecurrentWeights {
 public:
  GRADUS_DETAIL_MEMBERS(weight_ih, weight_hh, bias_ih, bias_hh)

 protected:
  RecurrentCell(kernels::Cell cell, int64_t input_size, int64_t hidden_size, bool bias);

  LSTMState step(const Tensor& x, const LSTMState& state);

 private:
  kernels::Cell cell_;
};

/// Options of `RNNCell`.
struct RNNCellOptions {
  bool bias = true;
  Nonlinearity nonlinearity = Nonlinearity::Tanh;  ///< or Relu
};

/// Options of `GRUCell` and `LSTMCell`.
struct GatedCellOptions {
  bool bias = true;
};

/// Elman's cell: h' = tanh(W_ih x + b_ih + W_hh h + b_hh).
class RNNCell : public RecurrentCell {
 public:
  RNNCell(int64_t input_size, int64_t hidden_size, const RNNCellOptions& options = {});

  /// The next state.
  Tensor operator()(const Tensor& x, const Tensor& h = {}) { return step(x, {h}).h; }
};

/// The gated recurrent unit. Its gates are reset, update and new.
class GRUCell : public RecurrentCell {
 public:
  GRUCell(int64_t input_size, int64_t hidden_size, const GatedCellOptions& options = {});

  /// The next state.
  Tensor operator()(const Tensor& x, const Tensor& h = {}) { return step(x, {h}).h; }
};

/// Long short-term memory. Its gates are input, forget, cell and output.
class LSTMCell : public RecurrentCell {
 public:
  LSTMCell(int64_t input_size, int64_t hidden_size, const GatedCellOptions& options = {});

  /// The next state.
  LSTMState operator()(const Tensor& x, const LSTMState& state = {}) { return step(x, state); }
};

}  // namespace gradus::nn
