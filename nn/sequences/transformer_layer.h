// The blocks of a transformer (Vaswani et al., 2017). Inputs and masks are as in MultiheadAttention.
#pragma once

#include <gradus/nn/layers/layer_norm.h>
#include <gradus/nn/sequences/attention.h>

namespace gradus::nn {

/// The function between a transformer layer's two linear maps.
enum class Activation : uint8_t { Relu, Gelu };

/// Options of `TransformerEncoderLayer` and `TransformerDecoderLayer`.
struct TransformerLayerOptions {
  int64_t dim_feedforward = 2048;
  double dropout = 0.1;
  Activation activation = Activation::Relu;
  double layer_norm_eps = 1e-5;
  bool batch_first = false;
  bool norm_first = false;  ///< normalises the input of each branch, and not the sum after it
  bool bias = true;
};

/// The masks of one call of `TransformerEncoderLayer`.
struct EncoderLayerMasks {
  Tensor src_mask{};
  Tensor src_key_padding_mask{};
  bool is_causal = false;
};

/// The masks of one call of `TransformerDecoderLayer` or `TransformerDecoder`.
struct DecoderMasks {
  Tensor tgt_mask{};
  Tensor memory_mask{};
  Tensor tgt_key_padding_mask{};
  Tensor memory_key_padding_mask{};
  bool tgt_is_causal = false;
  bool memory_is_causal = false;
};

/// Self-attention and then a feed-forward net, each on a residual branch with a layer norm.
class TransformerEncoderLayer : public Layer {
 public:
  TransformerEncoderLayer(int64_t d_model, int64_t nhead, const TransformerLayerOptions& options = {});

  using Layer::operator();
  /// Encodes `src` under masks.
  Tensor operator()(const Tensor& src, const EncoderLayerMasks& masks);
  Tensor forward(const Tensor& src) override { return run(src, {}); }

  /// `nn::clone` of this layer.
  TransformerEncoderLayer clone() const;

  MultiheadAttention self_attn;
  Linear linear1;
  Linear linear2;
  LayerNorm norm1;
  LayerNorm norm2;
  GRADUS_DETAIL_MEMBERS(self_attn, linear1, linear2, norm1, norm2)
  GRADUS_DETAIL_ARGUMENTS(linear1.weight.size(1), self_attn.num_heads(), options_)

 private:
  Tensor run(const Tensor& src, const EncoderLayerMasks& masks);

  TransformerLayerOptions options_;
};

/// The same, with attention to an encoder's output, `memory`, between the two.
class TransformerDecoderLayer : public Module {
 public:
  TransformerDecoderLayer(int64_t d_model, int64_t nhead, const TransformerLayerOptions& options = {});

  /// Decodes `tgt` with attention to `memory`.
  Tensor operator()(const Tensor& tgt, const Tensor& memory, const DecoderMasks& masks = {});

  /// `nn::clone` of this layer.
  TransformerDecoderLayer clone() const;

  MultiheadAttention self_attn;
  MultiheadAttention multihead_attn;
  Linear linear1;
  Linear linear2;
  LayerNorm norm1;
  LayerNorm norm2;
  LayerNorm norm3;
  GRADUS_DETAIL_MEMBERS(self_attn, multihead_attn, linear1, linear2, norm1, norm2, norm3)

 private:
  TransformerLayerOptions options_;
};

}  // namespace gradus::nn
