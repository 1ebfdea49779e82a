#include "support/tensors.h"

namespace gradus::testing {
namespace {

using Arguments = std::vector<Tensor>;

Tensor cube(const Tensor& x) {
  return record("cube", pow(x.detach(), 3), {saved(x)},
                [](Backward& b) { b.give(0, b.grad() * 3 * square(b.input(0))); });
}

Tensor hypotenuse(const Tensor& a, const Tensor& b) {
  return record("hypotenuse", sqrt(square(a.detach()) + square(b.detach())), {saved(a), saved(b)},
                save_output, [](Backward& back) {
                  for (const size_t i : {0U, 1U})
                    if (back.wants(i)) back.give(i, back.grad() * back.input(i) / back.output());
                });
}

/// Runs backward through an op on [1, 2] whose closure is `closure`.
void run_closure(void (*closure)(Backward&)) {
  const Tensor x = variable({1, 2});
  sum(record("mine", x.detach() * 2, {x}, closure)).backward();
}

}  // namespace

TEST_CASE("a user's op has gradients of any order") {
  const Tensor x = variable(2);
  Tensor derivative = cube(x);
  for (const int expected : {12, 12, 6}) {
    derivative = grad(derivative, {x}, {.create_graph = true})[0];
    CHECK(holds(derivative, expected));
  }
}

TEST_CASE("a user's op may read its output, and is asked only for the gradients that are wanted") {
  const Tensor a = variable(3);
  hypotenuse(a, numbers(4)).backward();
  CHECK(is_close(a.grad(), numbers(0.6)));
  const auto slope = [](const Arguments& in) {
    return grad(sum(hypotenuse(in[0], in[1])), {in[0]}, {.create_graph = true})[0];
  };
  CHECK(gradcheck(slope, {random_variable(3, DType::Float64), random_variable(3, DType::Float64)}));
}

TEST_CASE("a user's op is recorded only where a gradient is needed") {
  CHECK_FALSE(cube(numbers(2)).requires_grad());
  const Tensor x = variable(2);
  const NoGrad no_grad;
  CHECK_FALSE(cube(x).requires_grad());
}

TEST_CASE("an op that returns its input leaves that tensor as it was") {
  const Tensor x = variable({1, 2});
  const Tensor reversed = record("reverse_gradient", x, {x}, [](Backward& b) { b.give(0, -b.grad()); });
  sum(reversed * 3).backward();
  CHECK(x.is_leaf());
  CHECK(holds(x.grad(), {-3, -3}));
}

TEST_CASE("a closure's mistakes are errors that name its op") {
  CHECK_ERROR(run_closure([](Backward&) {}), "backward of mine: the closure gave no gradient for input 0");
  CHECK_ERROR(run_closure([](Backward& b) { b.give(0, sum(b.grad())); }),
              "backward of mine: input 0 has the shape [2], but its gradient has []");
  CHECK_ERROR(run_closure([](Backward& b) { b.give(1, b.grad()); }), "there is no input 1");
  CHECK_ERROR(run_closure([](Backward& b) { b.give(0, b.input(0)); }), "an input that was not saved");
  CHECK_ERROR(run_closure([](Backward& b) { b.give(0, b.output()); }), "an output that was not saved");
}

TEST_CASE("an undefined gradient stands for zeros") {
  const Tensor x = variable({1, 2});
  const Tensor blocked = record("block", x, {x}, [](Backward& b) { b.give(0, {}); });
  CHECK(holds(grad(sum(blocked), {x})[0], {0, 0}));
  sum(blocked + x).backward();
  CHECK(holds(x.grad(), {1, 1}));
}

TEST_CASE("a closure may run a backward pass of its own") {
  const Tensor x = variable({1, 2});
  const Tensor recomputed = record("recompute", cube(x.detach()), {saved(x)}, [](Backward& b) {
    const GradMode recording(true);
    const Tensor input = b.input(0).detach().requires_grad_();
    cube(input).backward(b.grad());
    b.give(0, input.grad());
  });
  sum(recomputed * 2 + x).backward();
  CHECK(holds(x.grad(), {7, 25}));
}

TEST_CASE("closures, hooks and checkpointed functions may capture an over-aligned value") {
  struct alignas(64) Wide {
    double value = 1;
  };
  std::vector<uintptr_t> addresses;
  const auto note = [&addresses, wide = Wide{}] { addresses.push_back(reinterpret_cast<uintptr_t>(&wide)); };
  Tensor y = variable({1, 2});
  for (int i = 0; i < 20; ++i) {
    y = record("pass", y, {y}, [note](Backward& b) { note(), b.give(0, b.grad()); });
    y.register_hook([note](const Tensor&) { note(); });
    y = checkpoint([note](const Tensor& x) { return note(), sin(x); }, y);
  }
  sum(y).backward();
  CHECK(addresses.size() == 80);
  for (const uintptr_t address : addresses) CHECK(address % 64 == 0);
}

TEST_CASE("gradcheck passes right gradients, and leaves its inputs alone") {
  const Tensor x = random_variable({3, 2}, DType::Float64);
  const Tensor before = x.detach().clone();
  CHECK(gradcheck([](const Arguments& in) { return cube(in[0]); }, {x.t()}));
  CHECK(gradcheck([](const Arguments& in) { return cross_entropy(in[0], in[1]); }, {x, integers({0, 1, 1})}));
  CHECK(gradcheck([](const Arguments& in) { return in[0] * sin(in[1]); }, {x, x}));
  CHECK(is_identical(x, before));
  CHECK_FALSE(x.grad().defined());
}

TEST_CASE("gradcheck names the first wrong derivative") {
  const Tensor x = numbers({0, 3}, DType::Float64).requires_grad_();
  const auto half_detached = [](const Arguments& in) { return in[0] * in[0].detach(); };
  CHECK_ERROR(gradcheck(half_detached, {x}), "output element 1 and element 1 of input 0, backward gives 3");
  CHECK_FALSE(gradcheck(half_detached, {x}, {.raise_exception = false}));
  CHECK_FALSE(gradcheck([](const Arguments& in) { return in[0].detach(); }, {x}, {.raise_exception = false}));
  CHECK_FALSE(gradcheck([](const Arguments& in) { return in[0] * kNan; }, {x}, {.raise_exception = false}));
  CHECK_ERROR(gradcheck(half_detached, {variable(1)}), "input 0 is float32");
  CHECK_ERROR(gradcheck(half_detached, {x.detach()}), "no input requires a gradient");
}

}  // namespace gradus::testing
