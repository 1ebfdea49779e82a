// How a fused op gives way to its composed form under create_graph.
#pragma once

#include <gradus/autograd/internal/part.h>
#include <gradus/core/function_ref.h>
#include <gradus/ops/internal/support.h>

namespace gradus::detail {

/// Gives the gradients of an op's first inputs, whose saved values are `inputs`, by differentiating
/// `compose(inputs)`: the same op, written in other ops.
void give_composed(Backward& b, std::vector<Tensor> inputs,
                   FunctionRef<Tensor(const std::vector<Tensor>&)> compose);

/// The same for an op of several outputs.
void give_jointly_composed(Backward& b, std::vector<Tensor> inputs,
                           FunctionRef<std::vector<Tensor>(const std::vector<Tensor>&)> compose);

}  // namespace gradus::detail
