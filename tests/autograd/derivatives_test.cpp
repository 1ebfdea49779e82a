#include <gradus/autograd/observer.h>

#include <string_view>
#include <vector>

#include "support/tensors.h"

namespace gradus::testing {
namespace {

Tensor cubes(const Tensor& x) { return sum(pow(x, 3)) + x[0] * x[1]; }

using Tensors = std::vector<Tensor>;

// Each element of `x` several times over, so that there are more outputs than inputs.
Tensor spread(const Tensor& x) { return outer(numbers({1, -2, 3}, x.dtype()), x); }

// The Jacobian from one plain backward pass for each output.
Tensor row_by_row(const TensorFunction& f, const Tensor& at) {
  const Tensor x = at.detach().requires_grad_();
  Tensors rows;
  for (const Tensor& y : unbind(flatten(f(x)))) rows.push_back(grad(y, {x}, {.retain_graph = true})[0]);
  return stack(rows);
}

void check_matches_rows(const TensorFunction& f, const Tensor& x) {
  const Tensor expected = row_by_row(f, x);
  for (const bool create_graph : {false, true}) {
    const Tensor found = jacobian(f, x, {create_graph});
    CHECK(found.dtype() == x.dtype());
    CHECK(
        allclose(found.view(expected.shape()), expected, {.rtol = 1e-11, .atol = 1e-13, .equal_nan = true}));
  }
}

// How many passes through `f` a Jacobian takes, by how often the closure of an op after it runs.
int reverse_passes(const TensorFunction& f, const Tensor& x) {
  struct Counter final : detail::Observer {
    void run_backward(const detail::Node& node, std::span<const detail::Route> /*routes*/,
                      detail::FunctionRef<void()> closure) override {
      runs += std::string_view(node.name) == "sin" ? 1 : 0;
      closure();
    }
    int runs = 0;
  } counter;
  jacobian([&](const Tensor& in) { return sin(f(in)); }, x);
  return counter.runs;
}

}  // namespace

TEST_CASE("jacobian has the output's shape and then the input's") {
  const Tensor matrix = counting({3, 2});
  const Tensor x = numbers({{1}, {2}});
  const NoGrad no_grad;
  const Tensor found = jacobian([&](const Tensor& in) { return matmul(matrix, square(in)); }, x);
  CHECK(is_close(found, view(matrix * x.t() * 2, {3, 1, 2, 1})));
  CHECK_FALSE(found.requires_grad());
}

TEST_CASE("hessian and jvp") {
  const Tensor x = numbers({1, 2});
  CHECK(holds(hessian(cubes, x), {{6, 1}, {1, 12}}));
  const auto [output, tangent] = jvp([](const Tensor& in) { return outer(in, in); }, x, numbers({1, -1}));
  CHECK(holds(output, {{1, 2}, {2, 4}}));
  CHECK(holds(tangent, {{2, 1}, {1, -4}}));
}

TEST_CASE("what does not depend on the input has zero derivatives") {
  const Tensor x = variable({1, 2});
  const auto constant = [&](const Tensor& /*in*/) { return x * 2; };
  CHECK(holds(jacobian(constant, x, {.create_graph = true}), {{0, 0}, {0, 0}}));
  CHECK(holds(jvp(constant, x, x).tangent, {0, 0}));
  CHECK(holds(hessian([](const Tensor& in) { return sum(in); }, x), {{0, 0}, {0, 0}}));
  CHECK_FALSE(x.grad().defined());
}

TEST_CASE("with create_graph the derivatives have gradients") {
  const Tensor x = random_variable(2, DType::Float64);
  const Tensor v = random_variable(2, DType::Float64);
  CHECK(gradcheck([](const auto& in) { return jacobian(cubes, in[0], {true}); }, {x}));
  CHECK(gradcheck([](const auto& in) { return hessian(cubes, in[0], {true}); }, {x}));
  CHECK(gradcheck([](const auto& in) { return jvp(cubes, in[0], in[1], {true}).tangent; }, {x, v}));
}

TEST_CASE("jacobian goes forward when there are fewer inputs than outputs") {
  const Tensor times = counting(400);
  const auto line = [&](const Tensor& in) { return in[0] * times + square(in[1]); };
  CHECK(is_close(jacobian(line, numbers({2, 3})), stack({times, full_like(times, 6)}, 1), 0));
  CHECK(reverse_passes(line, numbers({2, 3})) == 1);
  CHECK(reverse_passes([](const Tensor& in) { return in.narrow(0, 0, 3); }, times) == 3);
  CHECK(jacobian([&](const Tensor& in) { return times + sum(in); }, counting(0)).shape() == Shape{400, 0});
}

TEST_CASE("both directions give one Jacobian") {
  const Tensor x = numbers({0.5, -1.5, 2, 0.25}, DType::Float64);
  const std::vector<TensorFunction> functions{
      [](const Tensor& in) { return tanh(spread(in)) * norm(in); },
      [](const Tensor& in) { return relu(spread(in)).t() + floor(in[0]); },
      [](const Tensor& in) { return softmax(spread(in), 1) + layer_norm(spread(in), {4}); },
      [](const Tensor& in) { return cumprod(spread(in), 1) * amax(in) * prod(in); },
      [](const Tensor& in) { return checkpoint([](const Tensor& y) { return exp(spread(y)); }, in); },
      [](const Tensor& in) {
        const Tensor rows = spread(in).view({1, 1, 3, 4});
        return scaled_dot_product_attention(rows, rows, rows);
      },
      [](const Tensor& in) {
        Tensor path = zeros({3, 4}, here(in.dtype()));
        for (int t = 0; t < 3; ++t) path[t] = pow(in, t + 1);
        return path;
      }};
  for (const TensorFunction& f : functions) {
    check_matches_rows(f, x);
    CHECK(reverse_passes(f, x) == 1);
  }
  const auto slopes = [&](const Tensors& in) {
    return jacobian(functions[0], in[0], {.create_graph = true});
  };
  CHECK(gradcheck(slopes, {x.clone().requires_grad_()}));
  const Tensor weight = random_variable(4, DType::Float64);
  const Tensor scaled = jacobian([&](const Tensor& in) { return spread(in * weight); }, x, {true});
  CHECK(holds(grad(sum(scaled), {weight})[0], {2, 2, 2, 2}));
}

TEST_CASE("a tall Jacobian is right where the forward direction would not be") {
  const Tensor x = numbers({0, 3}, DType::Float64);
  const auto op_with = [](auto closure) {
    return [closure](const Tensor& in) {
      return spread(record("mine", square(in.detach()), {saved(in)}, closure));
    };
  };
  const auto clipped = [](const Tensor& gradient) { return clamp(gradient, -1.5, 1.5); };
  const std::vector<TensorFunction> functions{
      op_with([](Backward& b) { b.give(0, b.grad().detach() * 2 * b.input(0)); }),
      op_with([](Backward& b) { b.give(0, clamp(b.grad() * 2 * b.input(0), -1, 1)); }),
      [&](const Tensor& in) {
        in.register_hook(clipped);
        return spread(in);
      },
      [&](const Tensor& in) {
        const Tensor inner = square(in);
        inner.register_hook([&](const Tensor& gradient) { return clipped(gradient).detach(); });
        return spread(inner);
      },
      [](const Tensor& in) { return spread(sqrt(in)); },
      [](const Tensor& in) { return sqrt(relu(spread(in))); },
      [](const Tensor& in) { return spread(where(in > 0, log(in), 0)); },
      [](const Tensor& in) { return spread((in / 3).to(DType::Float32)); }};
  for (const TensorFunction& f : functions) check_matches_rows(f, x);
  CHECK(holds(jacobian(functions[0], x)[1], {{0, 0}, {0, -12}}));
}

TEST_CASE("the derivatives of a function of several tensors") {
  const Tensor a = numbers({1, 2});
  const Tensor b = numbers(3, DType::Float32);
  const auto f = [](const Tensors& in) { return sum(square(in[0])) * in[1]; };
  const Tensors slopes = jacobian(f, {a, b, a});
  REQUIRE(slopes.size() == 3);
  CHECK(holds(slopes[0], {6, 12}));
  CHECK(holds(slopes[1], 5));
  CHECK(holds(slopes[2], {0, 0}));
  const std::vector<Tensors> second = hessian(f, {a, b});
  CHECK(holds(second[0][0], {{6, 0}, {0, 6}}));
  CHECK(holds(second[0][1], {2, 4}));
  CHECK(holds(second[1][0], {2, 4}));
  CHECK(holds(second[1][1], 0));
  const auto [output, tangent] = jvp(f, {a, b}, {numbers({1, -1}), b});
  CHECK(holds(output, 15));
  CHECK(holds(tangent, 9));

  const Tensors leaves{random_variable(2, DType::Float64), random_variable({}, DType::Float64)};
  CHECK(gradcheck([&](const Tensors& in) { return jacobian(f, in, {true})[0]; }, leaves));
  CHECK(gradcheck([&](const Tensors& in) { return hessian(f, in, {true})[0][1]; }, leaves));
  CHECK(gradcheck([&](const Tensors& in) { return jvp(f, in, in, {true}).tangent; }, leaves));
}

TEST_CASE("the derivatives of several outputs are by output and then by input") {
  const Tensor a = numbers({1, 2});
  const Tensor b = numbers({3});
  for (const int64_t constants : {0, 5}) {  // which make it go forward
    const auto f = [&](const Tensors& in) {
      return Tensors{in[0] * in[1], square(in[1]), counting(constants)};
    };
    const std::vector<Tensors> blocks = jacobian(f, {a, b});
    CHECK(holds(blocks[0][0], {{3, 0}, {0, 3}}));
    CHECK(holds(blocks[0][1], {{1}, {2}}));
    CHECK(holds(blocks[1][0], {{0, 0}}));
    CHECK(holds(blocks[1][1], {{6}}));
    CHECK(is_identical(blocks[2][0], zeros({constants, 2}, here())));
    const auto [outputs, tangents] = jvp(f, {a, b}, {a, b});
    CHECK(holds(outputs[1], {9}));
    CHECK(holds(tangents[0], {6, 12}));
    CHECK(holds(tangents[1], {18}));
  }
  const auto both = [](const Tensor& in) { return Tensors{square(in), in}; };
  CHECK(holds(jacobian(both, b)[0], {{6}}));
  CHECK(holds(jvp(both, b, b).tangents[1], {3}));
}

TEST_CASE("a generic lambda takes what the derivatives are given") {
  const Tensor x = numbers({3});
  const auto of_one = [](const auto& in) { return in.square(); };
  const auto of_list = [](const auto& in) { return in.front().square(); };
  CHECK(holds(jacobian(of_one, x), {{6}}));
  CHECK(holds(jacobian(of_list, {x})[0], {{6}}));
  CHECK(holds(hessian(of_one, x), {{2}}));
  CHECK(holds(hessian(of_list, {x})[0][0], {{2}}));
  CHECK(holds(jvp(of_one, x, x).tangent, {18}));
  CHECK(holds(jvp(of_list, {x}, {x}).tangent, {18}));
}

TEST_CASE("the derivatives name their bad arguments") {
  const auto same = [](const Tensor& in) { return in; };
  CHECK_ERROR(jacobian(same, integers({1})), "jacobian: the tensor [1] is int64");
  CHECK_ERROR(hessian(same, counting(2)), "hessian: the function gives [2], not a single number");
  CHECK_ERROR(jvp(same, counting(2), counting(3)), "the input is [2], but the direction is [3]");

  const Tensor x = counting(2);
  const auto half_cut = [](const Tensors& in) { return in[0] * in[1].detach(); };
  CHECK_ERROR(jacobian(half_cut, {x, x}), "takes its input 1 out of the graph");
  CHECK_ERROR(jacobian(half_cut, Tensors{}), "jacobian: the list of inputs is empty");
  CHECK_ERROR(jvp(half_cut, {x, x}, {x}), "there are 2 inputs, but 1 directions");
  CHECK_ERROR(jvp(half_cut, {x, x}, {x, counting(3)}), "the input 1 is [2], but the direction is [3]");
}

}  // namespace gradus::testing
