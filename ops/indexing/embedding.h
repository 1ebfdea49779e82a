#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {

/// Options of `embedding`.
struct EmbeddingOptions {
  std::optional<Integer> padding_idx{};  ///< a row that gets no gradient; a negative one counts from the end
};

/// The rows of `weight` [V, D] at integer `indices` of any shape, as [.., D]. The gradient's sums have
/// a fixed order, so a run repeats exactly.
Tensor embedding(const Tensor& indices, const Tensor& weight, const EmbeddingOptions& options = {});

}  // namespace gradus
