// Closures, hooks and functions that take values out of the graph.
#include <cmath>
#include <functional>

#include "support/tensors.h"

namespace gradus::testing {
namespace {

template <class Closure>
TensorFunction op_with(Closure closure) {
  return [closure](const Tensor& x) { return record("mine", pow(x.detach(), 3), {saved(x)}, closure); };
}

Tensor slope_of(const TensorFunction& f, const Tensor& x) {
  return grad(sum(f(x)), {x}, {.create_graph = true})[0];
}

/// `cube` gives x^3 and its slope, and refuses every way of asking for more.
void check_is_first_order(const TensorFunction& cube) {
  constexpr const char* kRefusal = "backward of mine: the closure leaves the graph";
  const Tensor x = variable({2});
  CHECK(holds(grad(cube(x), {x})[0], {12}));
  CHECK(holds(slope_of(cube, x), {12}));
  CHECK(holds(jacobian(cube, x), {{12}}));
  CHECK_ERROR(hessian(cube, x), kRefusal);
  const auto with_other_paths = [&](const Tensor& in) { return square(in) + cube(in * 1) + sin(in); };
  CHECK_ERROR(hessian(with_other_paths, x), kRefusal);
  CHECK_ERROR(square(slope_of(cube, x)).backward(), kRefusal);
  // A derivative that does not pass through the closure is there to be had.
  const Tensor factor = variable({5});
  CHECK(holds(grad(slope_of(cube, x) * factor, {factor})[0], {12}));
}

void check_has_no_jvp(const TensorFunction& cube) {
  check_is_first_order(cube);
  const auto with_other_paths = [&](const Tensor& in) { return cube(in) + in; };
  CHECK_ERROR(jvp(with_other_paths, numbers({2}), numbers({1})), "backward of mine");
}

void check_has_jvp_only(const TensorFunction& cube) {
  check_is_first_order(cube);
  CHECK(holds(jvp(cube, numbers({2}), numbers({1})).tangent, {12}));
}

/// The second derivative of f(x)^2 at 2, where `f` gives 8 and claims a constant `slope`.
void check_is_straight(const TensorFunction& f, double slope) {
  CHECK(holds(hessian([&](const Tensor& x) { return square(f(x)); }, numbers({2})), {{2 * slope * slope}}));
  CHECK(holds(jvp(f, numbers({2}), numbers({1})).tangent, {slope}));
}

Tensor raw_sin(const Tensor& x, double phase) {
  const Tensor y = full_like(x, std::sin(x.contiguous().item<double>() + phase));
  return record("raw_sin", y, {saved(x)},
                [phase](Backward& b) { b.give(0, b.grad() * raw_sin(b.input(0), phase + std::acos(0.0))); });
}

}  // namespace

TEST_CASE("a closure that takes its gradient out of the graph has no jvp and no second derivative") {
  check_has_no_jvp(op_with([](Backward& b) {
    b.give(0, numbers({b.grad().item<double>() * 3 * std::pow(b.input(0).item<double>(), 2)}));
  }));
  check_has_no_jvp(op_with([](Backward& b) { b.give(0, (b.grad() * 3 * square(b.input(0))).detach()); }));
  check_has_no_jvp(op_with([](Backward& b) {
    const NoGrad no_grad;
    b.give(0, b.grad() * 3 * square(b.input(0)));
  }));
  check_has_no_jvp(op_with([](Backward& b) {
    const Tensor result = empty_like(b.grad());
    const NoGrad no_grad;
    result.copy_(b.input(0));
    result *= b.input(0);
    result *= b.grad();
    b.give(0, result * 3);
  }));
  check_has_no_jvp(op_with([](Backward& b) {
    const GradMode recording(true);
    const Tensor x = b.input(0).detach().requires_grad_();
    pow(x, 3).backward(b.grad());
    b.give(0, x.grad());
  }));
}

TEST_CASE("a closure whose slope leaves the graph has a jvp, but no second derivative") {
  check_has_jvp_only(op_with([](Backward& b) { b.give(0, b.grad() * 3 * square(b.input(0).detach())); }));
  check_has_jvp_only(
      op_with([](Backward& b) { b.give(0, b.input(0).detach() * b.input(0) * 3 * b.grad()); }));
  check_has_jvp_only(op_with([](Backward& b) {
    const Tensor x = b.input(0);
    b.give(0, x * x.to_vector<double>()[0] * 3 * b.grad());
  }));
  check_has_jvp_only(op_with([](Backward& b) {
    const Tensor x = b.input(0).detach().to(Device::cpu());
    b.give(0, b.grad() * (3 * std::pow(*x.data_ptr<float>(), 2)));
  }));
  check_has_jvp_only(op_with([](Backward& b) {
    const Tensor slope = full_like(b.grad(), 3);
    slope *= square(b.input(0).detach());
    b.give(0, b.grad() * slope);
  }));
  check_has_jvp_only(op_with([](Backward& b) {
    const GradMode recording(true);
    const Tensor x = b.input(0).detach().requires_grad_();
    b.give(0, grad(pow(x, 3), {x}, {.create_graph = true})[0] * b.grad());
  }));
}

TEST_CASE("a slope that forward worked out is no constant") {
  check_has_jvp_only([](const Tensor& x) {
    return record("mine", pow(x.detach(), 3), {x},
                  [slope = 3 * square(x.detach())](Backward& b) { b.give(0, b.grad() * slope); });
  });
  const auto with_saved_slope = [](const Tensor& x) {
    return record("mine", pow(x.detach(), 3), {x, saved(3 * square(x.detach()))},
                  [](Backward& b) { b.give(0, b.grad() * b.input(1)); });
  };
  check_has_jvp_only(with_saved_slope);
  check_has_jvp_only([&](const Tensor& x) { return checkpoint(with_saved_slope, x); });
  check_has_jvp_only([](const Tensor& x) {
    const auto value = x.item<double>();
    return record("mine", numbers({std::pow(value, 3)}), {x},
                  [slope = 3 * value * value](Backward& b) { b.give(0, b.grad() * slope); });
  });
}

TEST_CASE("honest closures raise no alarm") {
  check_is_straight(op_with([](Backward& b) { b.give(0, b.grad()); }), 1);
  check_is_straight(op_with([factor = 2.5](Backward& b) { b.give(0, b.grad() * factor); }), 2.5);
  check_is_straight(op_with([factor = numbers({3})](Backward& b) { b.give(0, b.grad() * factor); }), 3);
  check_is_straight(op_with([](Backward& b) { b.give(0, zeros_like(b.grad())); }), 0);
  check_is_straight(op_with([](Backward& b) { b.give(0, b.grad() * (b.input(0).detach() > 0)); }), 1);
  check_is_straight(op_with([](Backward& b) { b.give(0, b.grad() * sign(-b.input(0))); }), -1);
  check_is_straight(op_with([](Backward& b) { b.give(0, b.grad() * sign(b.input(0).detach())); }), 1);
  check_is_straight(op_with([](Backward& b) {
                      CHECK(std::isfinite(b.grad().item<double>()));
                      b.give(0, b.grad());
                    }),
                    1);
  const Tensor other = variable({3});
  check_is_straight(
      [&](const Tensor& x) {
        return record("mine", pow(x.detach(), 3), {x, saved(other.detach())},
                      [](Backward& b) { b.give(0, b.grad() * b.input(1)); });
      },
      3);
}

TEST_CASE("a closure may call ops that leave the graph inside, the library's or the user's") {
  const Tensor x = numbers({2}, DType::Float64);
  const auto cube = op_with([](Backward& b) {
    const Tensor in = b.input(0);
    b.give(0, b.grad() * 3 * pow(in, 1) * logsumexp(in, {0}) * norm(in) / in * softmax(in, 0));
  });
  CHECK(is_close(hessian(cube, x), numbers({{12}}, DType::Float64)));
  CHECK(is_close(hessian([](const Tensor& in) { return raw_sin(in, 0); }, x), -sin(x).view({1, 1})));
}

TEST_CASE("a closure may declare its slope piecewise constant, but not its gradient") {
  check_is_straight(op_with([](Backward& b) {
                      b.declare_piecewise_constant();
                      b.give(0, b.grad() * (b.input(0).item<double>() > 0 ? 2 : 1));
                    }),
                    2);
  const auto raw = op_with([](Backward& b) {
    b.declare_piecewise_constant();
    b.give(0, numbers({b.grad().item<double>() * 2}));
  });
  CHECK_ERROR(jvp(raw, numbers({2}), numbers({1})), "backward of mine");
}

TEST_CASE("a hook that leaves the graph has no derivative, and one that only looks does no harm") {
  const auto hooked = [](std::function<Tensor(const Tensor&)> hook) {
    return [hook](const Tensor& x) {
      const Tensor y = x * 1;
      y.register_hook(hook);
      return pow(y, 3);
    };
  };
  const Tensor x = variable({2});
  constexpr const char* kRefusal = "backward of mul: a hook on this tensor leaves the graph";
  CHECK_ERROR(hessian(hooked([](const Tensor& g) { return g.detach(); }), x), kRefusal);
  CHECK_ERROR(hessian(hooked([](const Tensor& g) { return g / norm(g).item<double>(); }), x), kRefusal);
  CHECK(holds(slope_of(hooked([](const Tensor& g) { return g.detach(); }), x), {12}));
  CHECK(holds(hessian(hooked([](const Tensor& g) { return g.item<double>(), g; }), x), {{12}}));
  CHECK(holds(hessian(hooked([](const Tensor& g) { return clamp(g, -100, 100); }), x), {{12}}));
}

TEST_CASE("the derivatives of a function that leaves the graph are an error, and not zeros") {
  const Tensor x = numbers({2});
  const Tensor weight = variable({3});
  const std::vector<TensorFunction> functions{
      [](const Tensor& in) { return numbers({std::exp(in.item<double>())}); },
      [&](const Tensor& in) { return square(in.detach()) * weight; },
      [](const Tensor& in) {
        const NoGrad no_grad;
        return square(in);
      },
      [](const Tensor& in) { return grad(pow(in, 3), {in})[0]; },
      [](const Tensor& in) { return jacobian([](const Tensor& inner) { return pow(inner, 3); }, in); }};
  for (const TensorFunction& f : functions) {
    CHECK_ERROR(jacobian(f, x), "jacobian: the function takes its input out of the graph");
    CHECK_ERROR(hessian(f, x), "hessian: the function takes");
    CHECK_ERROR(jvp(f, x, x), "jvp: the function takes");
  }
  CHECK(holds(jacobian([](const Tensor& in) { return in * in.detach(); }, x), {{2}}));
  CHECK(holds(jacobian([](const Tensor& in) { return (in > 0).to(DType::Float32); }, x), {{0}}));
  const NoGrad no_grad;
  CHECK(holds(hessian([](const Tensor& in) { return pow(in, 3); }, x), {{12}}));
  CHECK(holds(jvp([](const Tensor& in) { return pow(in, 3); }, x, x).tangent, {24}));
}

}  // namespace gradus::testing
