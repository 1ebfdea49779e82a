#include "support/tensors.h"

namespace gradus::testing {
namespace {

// The sine, the cosine and the place of the largest element. Each slope is the other output.
std::vector<Tensor> sincos(const Tensor& x, int* runs = nullptr) {
  const Tensor values = x.detach();
  return record("sincos", {sin(values), cos(values), argmax(values)}, {x}, save_output, [runs](Backward& b) {
    if (runs != nullptr) ++*runs;
    b.give(0, b.grad(0) * b.output(1) - b.grad(1) * b.output(0));
  });
}

}  // namespace

TEST_CASE("an op of several outputs has gradients of any order") {
  const auto own = [](const Tensor& x) {
    const std::vector<Tensor> both = sincos(x);
    return sum(both[0] * exp(both[1]));
  };
  const auto plain = [](const Tensor& x) { return sum(sin(x) * exp(cos(x))); };
  const auto slopes = [](const auto& f) {
    return [f](const Tensor& x) { return hessian(f, x, {.create_graph = true}); };
  };
  const Tensor x = randn(3, here(DType::Float64));
  CHECK(is_close(jacobian(own, x), jacobian(plain, x), 1e-12));
  CHECK(is_close(hessian(own, x), hessian(plain, x), 1e-12));
  CHECK(is_close(jacobian(slopes(own), x), jacobian(slopes(plain), x), 1e-12));
}

TEST_CASE("its closure runs once, with zeros for an output that is not used") {
  int runs = 0;
  const Tensor x = variable({0, 1});
  const std::vector<Tensor> outputs = sincos(x, &runs);
  CHECK_FALSE(outputs[2].requires_grad());
  CHECK(is_close(grad(sum(outputs[0] + outputs[1]), {x}, {.retain_graph = true})[0], cos(x) - sin(x)));
  CHECK(runs == 1);
  CHECK(is_close(grad(sum(outputs[1]), {x}, {.retain_graph = true})[0], -sin(x)));
  CHECK(holds(grad(sum(outputs[0] * 2 + outputs[1]), {outputs[0]})[0], {2, 2}));
  CHECK(runs == 2);
}

TEST_CASE("each output has its own hooks and retained gradient") {
  const Tensor x = variable({0});
  const std::vector<Tensor> outputs = sincos(x);
  outputs[0].register_hook([](const Tensor& gradient) { return gradient * 10; });
  outputs[1].retain_grad();
  sum(outputs[0] + 2 * outputs[1]).backward();
  CHECK(holds(x.grad(), {10}));
  CHECK(holds(outputs[1].grad(), {2}));
}

TEST_CASE("several outputs are checkpointed and guarded like one") {
  const Tensor x = variable({0.5, 1});
  const auto product = [](const Tensor& input) {
    const std::vector<Tensor> both = sincos(input);
    return sum(both[0] * both[1]);
  };
  CHECK(is_close(grad(checkpoint(product, x), {x})[0], cos(2 * x)));

  const std::vector<Tensor> outputs = sincos(x);
  outputs[1].detach().zero_();
  CHECK_ERROR(sum(outputs[0]).backward(), "backward of sincos: its output [2] was changed in place");

  const auto pair = [&](auto closure) {
    return sum(record("pair", {x.detach() * 1, x.detach() * 2}, {saved(x)}, closure)[0]);
  };
  CHECK_ERROR(pair([](Backward& b) { b.give(0, b.grad()); }).backward(), "must name one: b.grad(0)");
  CHECK_ERROR(pair([](Backward& b) { b.give(0, b.grad(2)); }).backward(), "there is no output 2");
  CHECK_ERROR(pair([](Backward& b) { b.give(0, b.output(0)); }).backward(), "an output that was not saved");
  const Tensor opaque = pair([](Backward& b) { b.give(0, b.grad(0) * b.input(0).detach()); });
  const Tensor slope = grad(opaque, {x}, {.create_graph = true})[0];
  CHECK_ERROR(sum(slope).backward(), "backward of pair: the closure leaves the graph");
}

TEST_CASE("unbind and split are one op, whichever parts are used") {
  const Tensor x = variable({{1, 2}, {3, 4}, {5, 6}});
  const std::vector<Tensor> rows = unbind(x);
  CHECK(holds(grad(sum(rows[0] * rows[1] + rows[2]), {x})[0], {{3, 4}, {1, 2}, {1, 1}}));
  CHECK(holds(grad(sum(square(rows[1])), {x})[0], {{0, 0}, {6, 8}, {0, 0}}));
  const std::vector<Tensor> parts = split(x, 2);
  CHECK(holds(grad(sum(parts[0]) + 2 * sum(parts[1]), {x})[0], {{1, 1}, {1, 1}, {2, 2}}));
}

}  // namespace gradus::testing
