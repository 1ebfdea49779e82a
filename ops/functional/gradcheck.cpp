#include <gradus/autograd/grad.h>
#include <gradus/ops/creation.h>
#include <gradus/ops/functional/gradcheck.h>
#include <gradus/ops/internal/support.h>
#include <gradus/ops/operand.h>

#include <cmath>

namespace gradus {
namespace {

using Function = std::function<Tensor(const std::vector<Tensor>&)>;
using Jacobian = std::vector<std::vector<double>>;  // by output element, then input element

Jacobian by_backward(const Tensor& output, const Tensor& input) {
  const auto size = static_cast<size_t>(input.numel());
  Jacobian rows(static_cast<size_t>(output.numel()), std::vector<double>(size));
  for (size_t i = 0; i < rows.size() && output.requires_grad(); ++i) {
    const Tensor seed = zeros(output.shape(), {.dtype = output.dtype(), .device = output.device()});
    seed.flatten()[static_cast<int64_t>(i)].fill_(1);
    const Tensor row =
        grad(output, {input}, {.grad_outputs = {seed}, .retain_graph = true, .allow_unused = true})[0];
    if (row.defined()) rows[i] = row.to_vector<double>();
  }
  return rows;
}

// The output, with one element of one input moved by `step`.
std::vector<double> nudged(const Function& function, std::vector<Tensor> inputs, size_t input,
                           int64_t element, double step) {
  const Tensor moved = inputs[input].detach().flatten().clone();
  moved[element] += step;
  inputs[input] = moved.view(inputs[input].shape()).requires_grad_();
  return function(inputs).to_vector<double>();
}

}  // namespace

bool gradcheck(const Function& function, const std::vector<Tensor>& inputs, const GradcheckOptions& options) {
  const GradMode recording(true);
  GRADUS_CHECK(options.eps > 0, "gradcheck: eps {} is not positive", options.eps);
  std::vector<Tensor> leaves;
  std::vector<size_t> checked;
  for (const Tensor& input : inputs) {
    const bool is_checked = input.defined() && input.requires_grad();
    GRADUS_CHECK(!is_checked || input.dtype() == DType::Float64,
                 "gradcheck: input {} is {}, but finite differences need float64", leaves.size(),
                 input.dtype());
    if (is_checked) checked.push_back(leaves.size());
    leaves.push_back(is_checked ? input.detach().requires_grad_() : input);
  }
  GRADUS_CHECK(!checked.empty(), "gradcheck: no input requires a gradient");

  const Tensor output = function(leaves);
  for (const size_t input : checked) {
    const Jacobian analytic = by_backward(output, leaves[input]);
    for (int64_t element = 0; element < leaves[input].numel(); ++element) {
      const std::vector<double> above = nudged(function, leaves, input, element, options.eps);
      const std::vector<double> below = nudged(function, leaves, input, element, -options.eps);
      GRADUS_CHECK(above.size() == analytic.size() && below.size() == analytic.size(),
                   "gradcheck: the output's size changes with input {}", input);
      for (size_t i = 0; i < analytic.size(); ++i) {
        const double found = analytic[i][static_cast<size_t>(element)];
        const double numeric = (above[i] - below[i]) / (2 * options.eps);
        if (std::abs(found - numeric) <= options.atol + options.rtol * std::abs(numeric)) continue;
        GRADUS_CHECK(
            !options.raise_exception,
            "gradcheck: for output element {} and element {} of input {}, backward gives {}, but finite "
            "differences give {}",
            i, element, input, found, numeric);
        return false;
      }
    }
  }
  return true;
}

}  // namespace gradus
