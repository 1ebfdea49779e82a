// What the values stored from PyTorch cannot show of subscripts, scatters and sorting.
#include "support/tensors.h"

namespace gradus::testing {

TEST_CASE("a range may run backwards, as in NumPy") {
  const Tensor x = counting(6);
  CHECK(holds(x[Range{.step = -1}], {5, 4, 3, 2, 1, 0}));
  CHECK(holds(x[Range{4, 0, -2}], {4, 2}));
  CHECK(holds(x[Range{-2, -99, -3}], {4, 1}));
  CHECK(holds(x[Range{99, 3, -1}], {5, 4}));
  CHECK(x[Range{1, 4, -1}].numel() == 0);
}

TEST_CASE("integers and ranges give a view, and index tensors may be on the CPU") {
  const Tensor x = counting({2, 3});
  x[{Range{}, 1}].fill_(9);
  CHECK(holds(x, {{0, 9, 2}, {3, 9, 5}}));
  CHECK(holds(x[{tensor({1, 0}), -1}], {5, 2}));
}

TEST_CASE("index_put gives a new tensor, with gradients for both sides") {
  const Tensor x = variable({{1, 2, 3}, {4, 5, 6}});
  CHECK(holds(index_put(x, {x > 4}, 0), {{1, 2, 3}, {4, 0, 0}}));
  const Tensor column = variable({{7}, {8}});
  const Tensor y = index_put(x, {ellipsis, integers({0, -1})}, column);
  CHECK(holds(y, {{7, 2, 7}, {8, 5, 8}}));
  sum(y).backward();
  CHECK(holds(x.grad(), {{0, 1, 0}, {0, 1, 0}}));
  CHECK(holds(column.grad(), {{2}, {2}}));
}

TEST_CASE("the last value wins a scatter, and equal elements keep their order in a sort") {
  CHECK(holds(scatter(counting(3), 0, integers({1, 1, 1}), numbers({7, 8, 9})), {0, 9, 2}));
  CHECK(holds(argsort(numbers({1, 2, 1, 2}), {.descending = true}), {1, 3, 0, 2}));
  CHECK(holds(argsort(integers({INT64_MAX, INT64_MAX - 1, INT64_MIN})), {2, 1, 0}));
}

TEST_CASE("an embedding's gradient has the same bits on any number of threads" *
          doctest::test_suite("large")) {
  const Tensor weight = random_variable({7, 200});
  const Tensor tokens = randint(0, 7, {600}, here());
  const Tensor seed = randn({600, 200}, here());
  const auto gradient = [&](int threads) {
    const ThreadCount count(threads);
    return grad(embedding(tokens, weight), {weight}, {.grad_outputs = {seed}})[0];
  };
  CHECK(is_identical(gradient(1), gradient(3)));
}

}  // namespace gradus::testing
