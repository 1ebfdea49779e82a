#include <gradus/nn/module/clone.h>
#include <gradus/nn/module/internal/call.h>
#include <gradus/nn/sequences/transformer_layer.h>
#include <gradus/ops/elementwise/activation.h>
#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/random/dropout.h>
#include <gradus/ops/random/random.h>

namespace gradus::nn {
namespace {

MultiheadAttention new_attention(int64_t d_model, int64_t nhead, const TransformerLayerOptions& options) {
  return {
      d_model, nhead, {.dropout = options.dropout, .bias = options.bias, .batch_first = options.batch_first}};
}

LayerNorm new_norm(int64_t d_model, const TransformerLayerOptions& options) {
  return LayerNorm(d_model, {.eps = options.layer_norm_eps, .bias = options.bias});
}

// The residual branches of one call of a layer.
struct Branches {
  Tensor drop(const Tensor& x) const { return dropout(x, options.dropout, {.training = is_training}); }

  template <class Branch>
  Tensor add(const Tensor& x, LayerNorm& norm, const Branch& branch) const {
    return options.norm_first ? x + drop(branch(norm(x))) : norm(x + drop(branch(x)));
  }

  // An undefined `memory` stands for the branch's own input.
  Tensor add_attention(const Tensor& x, LayerNorm& norm, MultiheadAttention& attention, const Tensor& memory,
                       const AttendOptions& masks) const {
    return add(x, norm, [&](const Tensor& query) {
      const Tensor& keys = memory.defined() ? memory : query;
      return attention(query, keys, keys, masks).output;
    });
  }

  Tensor add_feed_forward(const Tensor& x, LayerNorm& norm, Linear& first, Linear& second) const {
    return add(x, norm, [&](const Tensor& input) {
      const Tensor wide = first(input);
      return second(drop(options.activation == Activation::Gelu ? gelu(wide) : relu(wide)));
    });
  }

  const TransformerLayerOptions& options;
  bool is_training;
};

}  // namespace

TransformerEncoderLayer::TransformerEncoderLayer(int64_t d_model, int64_t nhead,
                                                 const TransformerLayerOptions& options)
    : self_attn(new_attention(d_model, nhead, options)),
      linear1(d_model, options.dim_feedforward, {.bias = options.bias}),
      linear2(options.dim_feedforward, d_model, {.bias = options.bias}),
      norm1(new_norm(d_model, options)),
      norm2(new_norm(d_model, options)),
      options_(options) {}

TransformerEncoderLayer TransformerEncoderLayer::clone() const { return nn::clone(*this); }

Tensor TransformerEncoderLayer::operator()(const Tensor& src, const EncoderLayerMasks& masks) {
  return call(src, [&](const Tensor& x) { return run(x, masks); });
}

Tensor TransformerEncoderLayer::run(const Tensor& src, const EncoderLayerMasks& masks) {
  const Branches branches{options_, is_training()};
  const Tensor x = branches.add_attention(src, norm1, self_attn, {},
                                          {.key_padding_mask = masks.src_key_padding_mask,
                                           .attn_mask = masks.src_mask,
                                           .is_causal = masks.is_causal});
  return branches.add_feed_forward(x, norm2, linear1, linear2);
}

TransformerDecoderLayer::TransformerDecoderLayer(int64_t d_model, int64_t nhead,
                                                 const TransformerLayerOptions& options)
    : self_attn(new_attention(d_model, nhead, options)),
      multihead_attn(new_attention(d_model, nhead, options)),
      linear1(d_model, options.dim_feedforward, {.bias = options.bias}),
      linear2(options.dim_feedforward, d_model, {.bias = options.bias}),
      norm1(new_norm(d_model, options)),
      norm2(new_norm(d_model, options)),
      norm3(new_norm(d_model, options)),
      options_(options) {}

TransformerDecoderLayer TransformerDecoderLayer::clone() const { return nn::clone(*this); }

Tensor TransformerDecoderLayer::operator()(const Tensor& tgt, const Tensor& memory,
                                           const DecoderMasks& masks) {
  return detail::call_in(*this, [&] {
    if (!memory.defined()) detail::fail_undefined("TransformerDecoderLayer");
    const Branches branches{options_, is_training()};
    Tensor x = branches.add_attention(tgt, norm1, self_attn, {},
                                      {.key_padding_mask = masks.tgt_key_padding_mask,
                                       .attn_mask = masks.tgt_mask,
                                       .is_causal = masks.tgt_is_causal});
    x = branches.add_attention(x, norm2, multihead_attn, memory,
                               {.key_padding_mask = masks.memory_key_padding_mask,
                                .attn_mask = masks.memory_mask,
                                .is_causal = masks.memory_is_causal});
    return branches.add_feed_forward(x, norm3, linear1, linear2);
  });
}

}  // namespace gradus::nn
