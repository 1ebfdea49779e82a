// How much of a graph `grad` looks at.
#include <gradus/autograd/internal/engine.h>

#include <cmath>
#include <future>

#include "support/tensors.h"

namespace gradus::testing {
namespace {

constexpr size_t kFew = 30;
constexpr int kSteps = 100;

/// `grad` with create_graph, which must look at only a few nodes.
std::vector<Tensor> near_grad(const Tensor& y, const std::vector<Tensor>& inputs) {
  detail::Engine engine("grad", {&y, 1}, {}, {.create_graph = true});
  std::vector<Tensor> gradients = engine.run_for(inputs, false);
  CHECK(engine.nodes_visited() < kFew);
  return gradients;
}

}  // namespace

TEST_CASE("each step of an unrolled loop visits only that step, at any order") {
  const Tensor start = numbers(1, DType::Float64).requires_grad_();
  Tensor w = start;
  for (int step = 0; step < kSteps; ++step) {
    const Tensor slope = near_grad(pow(w, 3), {w})[0];
    w = w - near_grad(slope, {w})[0] / 600;
  }
  CHECK(is_close(grad(w, {start})[0], numbers(std::pow(0.99, kSteps), DType::Float64)));
}

TEST_CASE("a long history that does not lead to an old input is searched once at most") {
  const Tensor weight = variable(1);
  const Tensor leaf = variable(2);
  const Tensor result = weight * 3;
  Tensor history = weight;
  for (int step = 0; step < kSteps; ++step) {
    history = history * variable(1);
    CHECK(holds(near_grad(history * leaf, {leaf})[0], 1));
    CHECK(holds(near_grad(history * result, {result})[0], 1));
    CHECK(holds(near_grad(history * leaf, {history, leaf})[0], 2));
  }
  // What was found for those inputs says nothing of another.
  CHECK(holds(grad(history * leaf, {leaf, weight})[1], 2));
}

TEST_CASE("an old input is not sought behind its first use") {
  std::vector<Tensor> inputs = unbind(ones(kSteps, here()).requires_grad_());
  for (int step = 0; step < kSteps; ++step) inputs.push_back(variable(1));
  Tensor state = variable(1);
  for (const Tensor& x : inputs) {
    state = state * x;
    CHECK(holds(near_grad(state, {x})[0], 1));
  }
}

TEST_CASE("grad finds every path through a graph that several threads made") {
  const Tensor x = variable(1);
  Tensor y = x * 1;
  const Tensor first = y;
  for (int step = 0; step < 20; ++step) {
    const Tensor before = y;
    y = std::async(std::launch::async, [&] { return before + x; }).get();  // a new thread counts from 0
    CHECK(holds(near_grad(y, {before})[0], 1));
    CHECK(holds(grad(y, {x}, {.retain_graph = true})[0], step + 2));
  }
  CHECK(holds(grad(y, {first})[0], 1));
  const Tensor elsewhere = std::async(std::launch::async, [&] { return x * 5; }).get();
  CHECK(holds(grad(elsewhere + x, {x})[0], 6));
}

}  // namespace gradus::testing
