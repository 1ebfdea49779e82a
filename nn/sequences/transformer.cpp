#include <gradus/core/internal/check.h>
#include <gradus/nn/init.h>
#include <gradus/nn/module/internal/call.h>
#include <gradus/nn/sequences/transformer.h>
#include <gradus/ops/elementwise/compare.h>
#include <gradus/ops/layers/internal/attention_weights.h>

#include <limits>

namespace gradus::nn {
namespace {

template <class L>
std::vector<L> clones(const char* stack, const L& layer, int64_t count) {
  GRADUS_CHECK(count >= 0, "{}: cannot have {} layers", stack, count);
  std::vector<L> layers;
  for (int64_t i = 0; i < count; ++i) layers.push_back(layer.clone());
  return layers;
}

template <class Stack>
Stack new_stack(const TransformerOptions& options, int64_t num_layers) {
  const TransformerLayerOptions layer{
      options.dim_feedforward, options.dropout,    options.activation, options.layer_norm_eps,
      options.batch_first,     options.norm_first, options.bias};
  return Stack({options.d_model, options.nhead, layer}, num_layers,
               {LayerNorm(options.d_model, {.eps = options.layer_norm_eps, .bias = options.bias})});
}

}  // namespace

TransformerEncoder::TransformerEncoder(const TransformerEncoderLayer& layer, int64_t num_layers,
                                       const TransformerStackOptions& options)
    : layers(clones("TransformerEncoder", layer, num_layers)), norm(options.norm) {}

Tensor TransformerEncoder::operator()(const Tensor& src, const EncoderMasks& masks) {
  return call(src, [&](const Tensor& x) { return run(x, masks); });
}

Tensor TransformerEncoder::run(Tensor x, const EncoderMasks& masks) {
  for (TransformerEncoderLayer& layer : layers)
    x = layer(x, {masks.mask, masks.src_key_padding_mask, masks.is_causal});
  return norm ? (*norm)(x) : x;
}

TransformerDecoder::TransformerDecoder(const TransformerDecoderLayer& layer, int64_t num_layers,
                                       const TransformerStackOptions& options)
    : layers(clones("TransformerDecoder", layer, num_layers)), norm(options.norm) {}

Tensor TransformerDecoder::operator()(const Tensor& tgt, const Tensor& memory, const DecoderMasks& masks) {
  return detail::call_in(*this, [&] {
    Tensor x = tgt;
    for (TransformerDecoderLayer& layer : layers) x = layer(x, memory, masks);
    return norm ? (*norm)(x) : x;
  });
}

Transformer::Transformer(const TransformerOptions& options)
    : encoder(new_stack<TransformerEncoder>(options, options.num_encoder_layers)),
      decoder(new_stack<TransformerDecoder>(options, options.num_decoder_layers)) {
  for (const Tensor& parameter : parameters())
    if (parameter.dim() > 1) init::xavier_uniform_(parameter);
}

Tensor Transformer::operator()(const Tensor& src, const Tensor& tgt, const TransformerMasks& masks) {
  return detail::call_in(*this, [&] {
    return decoder(tgt, encoder(src, {masks.src_mask, masks.src_key_padding_mask, masks.src_is_causal}),
                   {masks.tgt_mask, masks.memory_mask, masks.tgt_key_padding_mask,
                    masks.memory_key_padding_mask, masks.tgt_is_causal, masks.memory_is_causal});
  });
}

Tensor Transformer::generate_square_subsequent_mask(int64_t size, const TensorOptions& options) {
  const Tensor open = zeros({size, size}, options);
  return where(detail::causal_mask(size, size, open.device()), open,
               -std::numeric_limits<double>::infinity());
}

}  // namespace gradus::nn
