// Backward gives rows of a Jacobian. A gradient is linear in its seed, with the transposed Jacobian as the
// map, so backward through the graph of that gradient gives columns: the forward direction.
#include <gradus/autograd/grad.h>
#include <gradus/autograd/internal/escapes.h>
#include <gradus/autograd/internal/goals.h>
#include <gradus/autograd/internal/grad_sink.h>
#include <gradus/ops/creation.h>
#include <gradus/ops/elementwise/logic.h>
#include <gradus/ops/functional/derivatives.h>
#include <gradus/ops/internal/support.h>
#include <gradus/ops/shape/join.h>
#include <gradus/ops/shape/views.h>

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_set>

namespace gradus::detail {
namespace {

using Tensors = std::vector<Tensor>;

// For messages: it has a number only if there are several.
std::string input_name(size_t index, const Tensors& inputs) {
  return inputs.size() == 1 ? "input" : fmt::format("input {}", index);
}

// Each input as a variable of its own, so that other uses of it inside a function count as constants.
Tensors variables(const char* op, Tensors inputs, const DerivativeOptions& options) {
  GRADUS_CHECK(!inputs.empty(), "{}: the list of inputs is empty", op);
  for (Tensor& x : inputs) {
    float_array(x, op);
    x = options.create_graph && x.requires_grad() ? view(x, x.shape()) : x.detach().requires_grad_();
  }
  return inputs;
}

// `f(xs)`. If its graph does not lead to an input, that must be because it does not depend on it.
Tensors evaluated(const char* op, const ListFunction& f, const Tensors& xs) {
  Tensors ys = f(xs);
  for (const Tensor& y : ys) float_array(y, op);
  for (size_t i = 0; i < xs.size(); ++i)
    GRADUS_CHECK(
        std::ranges::none_of(ys, [&](const Tensor& y) { return may_have_escaped(xs[i], y); }) ||
            std::ranges::any_of(ys, [&](const Tensor& y) { return leads_to(y, xs[i]); }),
        "{}: the function takes its {} out of the graph, by item(), to_vector(), data_ptr(), detach(), "
        "NoGrad or a derivative without create_graph, so the result would be all zeros; write it in ops, "
        "or give it a gradient with record",
        op, input_name(i, xs));
  return ys;
}

// The gradients for `seeds`, which are zero where `ys` do not depend on `xs`.
Tensors pulled_back(const Tensors& ys, const Tensors& xs, const Tensors& seeds, bool create_graph) {
  Tensors in_graph;
  GradOptions options{.retain_graph = true, .create_graph = create_graph, .allow_unused = true};
  for (size_t i = 0; i < ys.size(); ++i) {
    if (!ys[i].requires_grad()) continue;
    in_graph.push_back(ys[i]);
    options.grad_outputs.push_back(seeds[i]);
  }
  Tensors gradients = grad(in_graph, xs, options);
  for (size_t i = 0; i < xs.size(); ++i)
    if (!gradients[i].defined()) gradients[i] = zeros_like(xs[i]);
  return gradients;
}

Tensors seed_variables(const Tensors& ys) {
  Tensors seeds;
  for (const Tensor& y : ys) seeds.push_back(zeros_like(y, {.requires_grad = true}));
  return seeds;
}

Shape block_shape(const Tensor& y, const Tensor& x) {
  Shape shape = y.shape();
  for (const int64_t size : x.shape()) shape.push_back(size);
  return shape;
}

// A pass for each element of `ys`.
DerivativeBlocks by_rows(const Tensors& ys, const Tensors& xs, bool create_graph) {
  DerivativeBlocks blocks;
  for (const Tensor& y : ys) {
    std::vector<Tensors> rows(xs.size());
    for (int64_t element = 0; element < y.numel(); ++element) {
      const Tensor seed = zeros(y.numel(), {y.dtype(), y.device()});
      seed[element].fill_(1);
      const Tensors gradients = pulled_back({y}, xs, {view(seed, y.shape())}, create_graph);
      for (size_t i = 0; i < xs.size(); ++i) rows[i].push_back(gradients[i]);
    }
    Tensors& by_input = blocks.emplace_back();
    for (size_t i = 0; i < xs.size(); ++i) {
      const Shape shape = block_shape(y, xs[i]);
      by_input.push_back(y.numel() == 0 ? zeros(shape, {xs[i].dtype(), xs[i].device()})
                                        : view(stack(rows[i]), shape));
    }
  }
  return blocks;
}

bool is_finite(const Tensors& tensors) {
  return std::ranges::all_of(tensors, [](const Tensor& x) { return all(isfinite(x)).item<bool>(); });
}

// A pass for each element of `xs`, and one more. It gives nothing where `by_rows` could give something else.
std::optional<DerivativeBlocks> by_columns(const Tensors& ys, const Tensors& xs, bool create_graph) {
  const Tensors seeds = seed_variables(ys);
  DerivativeBlocks transposed;
  try {
    const Tensors gradients = pulled_back(ys, xs, seeds, true);
    // A zero times an infinite slope is NaN, and each direction has its zeros in other places.
    if (!is_finite(gradients)) return std::nullopt;
    transposed = by_rows(gradients, seeds, create_graph);
  } catch (const Error&) {
    return std::nullopt;  // a recorded pass needs more than a plain one, such as inputs that were overwritten
  }
  if (!std::ranges::all_of(transposed, is_finite)) return std::nullopt;

  DerivativeBlocks blocks(ys.size());
  for (size_t out = 0; out < ys.size(); ++out)
    for (size_t in = 0; in < xs.size(); ++in) {
      const Tensor& x = xs[in];
      const Tensor matrix = view(transposed[in][out], {x.numel(), ys[out].numel()}).t().contiguous();
      blocks[out].push_back(view(matrix.to(x.dtype()).to(x.device()), block_shape(ys[out], x)));
    }
  return blocks;
}

// Whether backward from `ys` to `xs` may run a user's closure or hook. Those need not be linear in the
// gradient.
bool meets_users_code(const Tensors& ys, const Tensors& xs) {
  const Goals goals(xs);
  std::vector<const Node*> waiting;
  std::unordered_set<const Node*> seen;
  const auto visit = [&](const Ref<Node>& node) {
    if (node && goals.may_need(*node) && seen.insert(node.get()).second) waiting.push_back(node.get());
  };
  for (const Tensor& y : ys) visit(state_of(y).node);
  while (!waiting.empty()) {
    const Node& node = *waiting.back();
    waiting.pop_back();
    if (node.trust != Trust::Library || (node.sink() != nullptr && node.sink()->has_hooks())) return true;
    for (const Edge& edge : node.edges) visit(edge.node);
  }
  return false;
}

int64_t elements_in(const Tensors& tensors) {
  int64_t count = 0;
  for (const Tensor& x : tensors) count += x.numel();
  return count;
}

bool suits_columns(const Tensors& ys, const Tensors& xs) {
  // A column has the dtype of its output, and must hold all the digits of the input's.
  for (const Tensor& y : ys)
    for (const Tensor& x : xs)
      if (promote_types(x.dtype(), y.dtype()) != y.dtype()) return false;
  return elements_in(xs) < elements_in(ys) && !meets_users_code(ys, xs);
}

}  // namespace

DerivativeBlocks jacobian_blocks(const ListFunction& f, const Tensors& inputs,
                                 const DerivativeOptions& options) {
  const GradMode recording(true);
  const Tensors xs = variables("jacobian", inputs, options);
  const Tensors ys = evaluated("jacobian", f, xs);
  if (suits_columns(ys, xs))
    if (auto blocks = by_columns(ys, xs, options.create_graph)) return std::move(*blocks);
  return by_rows(ys, xs, options.create_graph);
}

DerivativeBlocks hessian_blocks(const ListFunction& f, const Tensors& inputs,
                                const DerivativeOptions& options) {
  const GradMode recording(true);
  const Tensors xs = variables("hessian", inputs, options);
  const Tensor y = evaluated("hessian", f, xs)[0];
  GRADUS_CHECK(y.numel() == 1, "hessian: the function gives {}, not a single number", y.shape());
  return by_rows(pulled_back({y}, xs, {ones_like(y)}, true), xs, options.create_graph);
}

OutputsAndTangents jvp_of_lists(const ListFunction& f, const Tensors& inputs, const Tensors& directions,
                                const DerivativeOptions& options) {
  const GradMode recording(true);
  const Tensors xs = variables("jvp", inputs, options);
  GRADUS_CHECK(directions.size() == xs.size(), "jvp: there are {} inputs, but {} directions", xs.size(),
               directions.size());
  for (size_t i = 0; i < xs.size(); ++i)
    GRADUS_CHECK(array_of(directions[i], "jvp").shape() == xs[i].shape(),
                 "jvp: the {} is {}, but the direction is {}", input_name(i, xs), xs[i].shape(),
                 directions[i].shape());
  Tensors ys = evaluated("jvp", f, xs);
  const Tensors seeds = seed_variables(ys);
  Tensors tangents = pulled_back(pulled_back(ys, xs, seeds, true), seeds, directions, options.create_graph);
  if (!options.create_graph)
    for (Tensor& y : ys) y = y.detach();
  return {std::move(ys), std::move(tangents)};
}

}  // namespace gradus::detail
