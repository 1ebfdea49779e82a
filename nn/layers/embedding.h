#pragma once

#include <gradus/nn/module/layer.h>
#include <gradus/ops/indexing/embedding.h>

namespace gradus::nn {

/// A learnt vector for each integer below `num_embeddings`: from [..] to [.., embedding_dim].
class Embedding : public Layer {
 public:
  /// The vectors start normal, but for the one at `padding_idx`, which is zeros.
  Embedding(int64_t num_embeddings, int64_t embedding_dim, const EmbeddingOptions& options = {});

  Tensor forward(const Tensor& x) override { return embedding(x, weight, options_); }

  Tensor weight;  ///< [num_embeddings, embedding_dim]
  GRADUS_DETAIL_MEMBERS(weight)
  GRADUS_DETAIL_ARGUMENTS(weight.size(0), weight.size(1), options_)

 private:
  EmbeddingOptions options_;
};

}  // namespace gradus::nn
