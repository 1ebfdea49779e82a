// Whole derivatives of a function, built on `grad`. They work under NoGrad too.
//
// The function takes a Tensor or a vector of them, as the second argument tells. Its type is left open, since
// testing a generic lambda against the other kind would not compile.
#pragma once

#include <gradus/autograd/tensor.h>

#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

namespace gradus {

/// Options of `jacobian`, `hessian` and `jvp`.
struct DerivativeOptions {
  bool create_graph = false;  ///< keeps the result in the graph, so that it has gradients itself
};

/// A function of one tensor.
using TensorFunction = std::function<Tensor(const Tensor&)>;

/// What `jvp` returns.
struct OutputAndTangent {
  Tensor output;
  Tensor tangent;
};

/// What `jvp` returns for a function that gives a vector of tensors.
struct OutputsAndTangents {
  std::vector<Tensor> outputs;
  std::vector<Tensor> tangents;
};

namespace detail {

using ListFunction = std::function<std::vector<Tensor>(const std::vector<Tensor>&)>;
/// A derivative for each output, and within that for each input.
using DerivativeBlocks = std::vector<std::vector<Tensor>>;

DerivativeBlocks jacobian_blocks(const ListFunction& f, const std::vector<Tensor>& inputs,
                                 const DerivativeOptions& options);
DerivativeBlocks hessian_blocks(const ListFunction& f, const std::vector<Tensor>& inputs,
                                const DerivativeOptions& options);
OutputsAndTangents jvp_of_lists(const ListFunction& f, const std::vector<Tensor>& inputs,
                                const std::vector<Tensor>& directions, const DerivativeOptions& options);

template <class Function>
inline constexpr bool gives_list =
    std::is_convertible_v<std::invoke_result_t<Function&, const std::vector<Tensor>&>, std::vector<Tensor>>;

template <class Function>
ListFunction giving_list(Function& f) {
  return [&f](const std::vector<Tensor>& inputs) { return std::vector<Tensor>{f(inputs)}; };
}

template <class Function>
auto taking_list(Function& f) {
  return [&f](const std::vector<Tensor>& inputs) { return std::invoke(f, inputs[0]); };
}

}  // namespace detail

/// The derivative of each element of `f(inputs)` by each element of an input, shaped as the one and then the
/// other: a vector with one for each input. If `f` gives a vector, there is such a vector for each output. It
/// takes a backward pass for each element of the outputs, or of the inputs if they have fewer.
template <class Function>
auto jacobian(Function f, const std::vector<Tensor>& inputs, const DerivativeOptions& options = {}) {
  detail::DerivativeBlocks blocks = detail::jacobian_blocks(detail::giving_list(f), inputs, options);
  if constexpr (detail::gives_list<Function>)
    return blocks;
  else
    return std::move(blocks[0]);
}

/// The same for a function of one tensor. It gives a Tensor, or a vector if `f` does.
template <class Function>
auto jacobian(Function f, const std::convertible_to<Tensor> auto& x, const DerivativeOptions& options = {}) {
  const auto of_list = detail::taking_list(f);
  std::vector<Tensor> by_output;
  for (const auto& by_input : detail::jacobian_blocks(detail::giving_list(of_list), {x}, options))
    by_output.push_back(by_input[0]);
  if constexpr (detail::gives_list<decltype(of_list)>)
    return by_output;
  else
    return by_output[0];
}

/// The second derivatives of the single number `f(inputs)`. `[i][j]` is shaped as input i and then input j.
template <class Function>
std::vector<std::vector<Tensor>> hessian(Function f, const std::vector<Tensor>& inputs,
                                         const DerivativeOptions& options = {}) {
  static_assert(!detail::gives_list<Function>, "hessian: the function must give one Tensor");
  return detail::hessian_blocks(detail::giving_list(f), inputs, options);
}

/// The same for a function of one tensor, shaped as `x` twice over.
template <class Function>
Tensor hessian(Function f, const std::convertible_to<Tensor> auto& x, const DerivativeOptions& options = {}) {
  return hessian(detail::taking_list(f), std::vector<Tensor>{x}, options)[0][0];
}

/// `f(inputs)`, and its rate of change as each input moves along its direction: the Jacobian times that
/// vector. It takes two backward passes, and gives an OutputAndTangent, or OutputsAndTangents if `f` gives a
/// vector.
template <class Function>
auto jvp(Function f, const std::vector<Tensor>& inputs, const std::vector<Tensor>& directions,
         const DerivativeOptions& options = {}) {
  OutputsAndTangents all = detail::jvp_of_lists(detail::giving_list(f), inputs, directions, options);
  if constexpr (detail::gives_list<Function>)
    return all;
  else
    return OutputAndTangent{all.outputs[0], all.tangents[0]};
}

/// The same for a function of one tensor.
template <class Function>
auto jvp(Function f, const std::convertible_to<Tensor> auto& x, const Tensor& direction,
         const DerivativeOptions& options = {}) {
  return jvp(detail::taking_list(f), std::vector<Tensor>{x}, {direction}, options);
}

}  // namespace gradus
