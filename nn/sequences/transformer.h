// Stacks of transformer layers.
#pragma once

#include <gradus/nn/sequences/transformer_layer.h>
#include <gradus/ops/creation.h>

namespace gradus::nn {

/// Options of `TransformerEncoder` and `TransformerDecoder`.
struct TransformerStackOptions {
  std::optional<LayerNorm> norm{};  ///< after the last layer
};

/// The masks of one call of `TransformerEncoder`.
struct EncoderMasks {
  Tensor mask{};
  Tensor src_key_padding_mask{};
  bool is_causal = false;
};

/// Clones of an encoder layer, one after another. As in PyTorch, they all start with its values.
class TransformerEncoder : public Layer {
 public:
  TransformerEncoder(const TransformerEncoderLayer& layer, int64_t num_layers,
                     const TransformerStackOptions& options = {});

  using Layer::operator();
  /// Encodes `src` under masks.
  Tensor operator()(const Tensor& src, const EncoderMasks& masks);
  Tensor forward(const Tensor& src) override { return run(src, {}); }

  std::vector<TransformerEncoderLayer> layers;
  std::optional<LayerNorm> norm;
  GRADUS_DETAIL_MEMBERS(layers, norm)

 private:
  Tensor run(Tensor x, const EncoderMasks& masks);
};

/// Clones of a decoder layer, likewise.
class TransformerDecoder : public Module {
 public:
  TransformerDecoder(const TransformerDecoderLayer& layer, int64_t num_layers,
                     const TransformerStackOptions& options = {});

  /// Decodes `tgt` with attention to `memory`.
  Tensor operator()(const Tensor& tgt, const Tensor& memory, const DecoderMasks& masks = {});

  std::vector<TransformerDecoderLayer> layers;
  std::optional<LayerNorm> norm;
  GRADUS_DETAIL_MEMBERS(layers, norm)
};

/// Options of `Transformer`.
struct TransformerOptions {
  int64_t d_model = 512;
  int64_t nhead = 8;
  int64_t num_encoder_layers = 6;
  int64_t num_decoder_layers = 6;
  int64_t dim_feedforward = 2048;
  double dropout = 0.1;
  Activation activation = Activation::Relu;
  double layer_norm_eps = 1e-5;
  bool batch_first = false;
  bool norm_first = false;
  bool bias = true;
};

/// The masks of one call of `Transformer`.
struct TransformerMasks {
  Tensor src_mask{};
  Tensor tgt_mask{};
  Tensor memory_mask{};
  Tensor src_key_padding_mask{};
  Tensor tgt_key_padding_mask{};
  Tensor memory_key_padding_mask{};
  bool src_is_causal = false;
  bool tgt_is_causal = false;
  bool memory_is_causal = false;
};

/// An encoder and a decoder, each with a last norm. Every matrix starts from `xavier_uniform_`.
class Transformer : public Module {
 public:
  explicit Transformer(const TransformerOptions& options = {});

  /// Encodes `src`, and decodes `tgt` with attention to that.
  Tensor operator()(const Tensor& src, const Tensor& tgt, const TransformerMasks& masks = {});

  /// A causal mask [size, size] of 0 and -infinity. `is_causal` has the same effect in half the time.
  static Tensor generate_square_subsequent_mask(int64_t size, const TensorOptions& options = {});

  TransformerEncoder encoder;
  TransformerDecoder decoder;
  GRADUS_DETAIL_MEMBERS(encoder, decoder)
};

}  // namespace gradus::nn
