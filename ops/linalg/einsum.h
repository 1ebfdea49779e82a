#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {

/// Einstein summation: `einsum("bij,bjk->bik", {a, b})`. Letters name dimensions, and `...` names
/// any others. Without `->`, the result has the letters that come once, in order. Operands are
/// multiplied in pairs, each by one `matmul`, and the pair with the smallest result goes first.
Tensor einsum(const std::string& equation, const std::vector<Tensor>& operands);

}  // namespace gradus
