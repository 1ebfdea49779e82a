// What the values stored from PyTorch cannot show of the ops of real models.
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

TEST_CASE("ops that copy never share their input's memory") {
  const Tensor x = ones({1, 1}, here());
  for (const Tensor& copy : {repeat(x, {1, 1}), repeat(x, {3, 1}), repeat_interleave(x, 1), flip(x, {}),
                             roll(x, 0), diag(x), prod(x), tril(x)})
    copy.zero_();
  CHECK(holds(x, {{1}}));
}

TEST_CASE("the lowest integer may be divided by -1") {
  CHECK(floor_divide(integers({INT64_MIN}), -1).item<int64_t>() == INT64_MIN);
  CHECK(holds(integers({INT64_MIN}) % -1, {0}));
}

TEST_CASE("16-bit floats keep their dtype, and squares do not overflow on the way") {
  const Tensor x = numbers({300, -400}, DType::Float16);
  CHECK(is_identical(norm(x), numbers(500, DType::Float16)));
  CHECK(is_identical(stddev(x, {}, {.correction = 0}), numbers(350, DType::Float16)));
  CHECK(is_identical(nan_to_num(x * 1000), numbers({65504, -65504}, DType::Float16)));
  CHECK(cumsum(ones(3000, here(DType::BFloat16)), 0)[-1].item<double>() == 3008);
}

TEST_CASE("allclose") {
  const Tensor x = numbers({1.0, kInf});
  CHECK(allclose(x, numbers({1.000001, kInf})));
  CHECK_FALSE(allclose(x, numbers({1.001, kInf})));
  CHECK_FALSE(allclose(x * kNan, x * kNan));
}

TEST_CASE("multinomial draws in proportion to the weights") {
  manual_seed(1);
  const Tensor weights = numbers({0, 1, 0, 3, 4, 0});
  const auto shares = [](const Tensor& draws) { return mean(one_hot(draws, 6).to(DType::Float32), 0); };
  const Tensor repeated = shares(multinomial(weights, 4000, {.replacement = true}));
  CHECK(is_close(repeated, weights / 8, 0.03));
  CHECK(equal(repeated == 0, weights == 0));

  const Tensor draws = multinomial(expand(weights, {2000, 6}), 3);
  CHECK(equal(sort(draws).values, expand(integers({1, 3, 4}), {2000, 3})));
  CHECK(is_close(shares(select(draws, 1, 0)), weights / 8, 0.04));
}

TEST_CASE("bernoulli follows each probability, and its own generator") {
  const Tensor p = expand(numbers({0.0, 0.25, 1.0}), {3000, 3});
  Generator first(5);
  Generator second(5);
  const Tensor draws = bernoulli(p, {&first});
  CHECK(is_identical(draws, bernoulli(p, {&second})));
  CHECK(is_close(mean(draws, 0), p[0], 0.03));
  CHECK(holds(amax(draws, 0) + amin(draws, 0), {0, 1, 2}));
}

TEST_CASE("dropout2d drops whole channels") {
  manual_seed(2);
  const Tensor x = ones({20, 20, 2, 2}, here()).requires_grad_();
  const Tensor y = dropout2d(x, 0.75);
  CHECK(equal(amax(y, {2, 3}), amin(y, {2, 3})));
  CHECK(holds(max(y), 4));
  CHECK(is_close(mean(y), numbers(1), 0.25));
  sum(y).backward();
  CHECK(equal(x.grad(), y));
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
