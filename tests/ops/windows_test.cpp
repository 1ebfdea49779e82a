#include <cmath>

#include "support/tensors.h"

namespace gradus::testing {

TEST_CASE("AlexNet's first convolution gives 55 by 55" * doctest::test_suite("large")) {
  const Tensor y =
      conv2d(ones({1, 3, 224, 224}, here()), ones({64, 3, 11, 11}, here()), {.stride = 4, .padding = 2});
  REQUIRE(y.shape() == Shape{1, 64, 55, 55});
  CHECK(holds(y[0][63][0][0], 3 * 9 * 9));
  CHECK(holds(y[0][63][27][27], 3 * 11 * 11));
}

TEST_CASE("the named paddings of a convolution") {
  const Tensor x = numbers({{{1, 2, 3}}});
  const Tensor weight = numbers({{{{10, 1}}}});
  CHECK(holds(conv2d(x, weight, {.padding = Padding::valid()}), {{{12, 23}}}));
  CHECK(holds(conv2d(x, weight, {.padding = Padding::same()}), {{{12, 23, 30}}}));
  CHECK(holds(conv2d(x, weight, {.padding = Padding::full()}), {{{1, 12, 23, 30}}}));
  CHECK(holds(conv2d(x, weight, {}), {{{12, 23}}}));
}

TEST_CASE("a NaN reaches only the outputs of a convolution whose window holds it") {
  const TensorOptions here{.device = device()};
  const Tensor x = ones({2, 64, 16, 16}, here);
  x[{0, 0, 8, 8}].fill_(NAN);
  const auto nans = [](const Tensor& y) { return sum(isnan(y)).item<int64_t>(); };
  CHECK(nans(conv2d(x, ones({64, 64, 3, 3}, here), {.padding = 1})) == 9 * 64);
  CHECK(nans(conv2d(x.narrow(1, 0, 32), ones({32, 4, 3, 3}, here), {.padding = 1, .groups = 8})) == 9 * 4);
  CHECK(nans(conv_transpose2d(x, ones({64, 64, 3, 3}, here), {.padding = 1})) == 9 * 64);
}

TEST_CASE("an infinite weight of a transposed convolution reaches only where the input takes it") {
  constexpr double kInf = INFINITY;
  const Tensor x = ones({1, 1, 3}, {.device = device()});
  const Tensor weight = tensor({kInf, 1.0}, {.device = device()}).reshape({1, 1, 2});
  const auto gives = [&](const ConvTranspose1dOptions& options, const Tensor& expected) {
    return is_identical(conv_transpose1d(x, weight, {}, options).flatten(), expected.to(device()));
  };
  CHECK(gives({.stride = 2, .output_padding = 1}, tensor({kInf, 1., kInf, 1., kInf, 1., 0.})));
  CHECK(gives({.output_padding = 2, .dilation = 3}, tensor({kInf, kInf, kInf, 1., 1., 1., 0., 0.})));
  CHECK(gives({.padding = 1, .output_padding = 2, .dilation = 3}, tensor({kInf, kInf, 1., 1., 1., 0.})));
}

TEST_CASE("a transposed convolution may be nothing but output_padding") {
  const Tensor x = ones({1, 1, 1}, {.device = device(), .requires_grad = true});
  const Tensor y = conv_transpose1d(x, x, {}, {.padding = 2, .output_padding = 4, .dilation = 5});
  sum(y).backward();
  CHECK(is_identical(y, zeros_like(x)));
  CHECK(is_identical(x.grad(), zeros_like(x)));
}

TEST_CASE("an infinity does not reach the interpolated values that give it no weight") {
  constexpr double kInf = INFINITY;
  const Tensor line = tensor({0., 1., kInf, 3.}, {.device = device()}).reshape({1, 1, 4});
  CHECK(is_identical(
      interpolate(line, {.size = {7}, .mode = Interpolation::Linear, .align_corners = true}).flatten(),
      tensor({0., 0.5, 1., kInf, kInf, kInf, 3.}, {.device = device()})));
  const Tensor image = line.reshape({1, 1, 2, 2});
  for (const Interpolation mode : {Interpolation::Bilinear, Interpolation::Bicubic})
    CHECK(is_identical(interpolate(image, {.size = {2, 2}, .mode = mode}), image));
}

TEST_CASE("an average of values near the maximum does not overflow") {
  const Tensor x = full({1, 3, 32, 32}, 0x1p127, {.device = device()});
  CHECK(is_identical(avg_pool2d(x, 2), full({1, 3, 16, 16}, 0x1p127, {.device = device()})));
  CHECK(is_identical(avg_pool2d(x, 32), full({1, 3, 1, 1}, 0x1p127, {.device = device()})));
  CHECK(is_identical(avg_pool2d(x * 2, 2), full({1, 3, 16, 16}, INFINITY, {.device = device()})));
}

TEST_CASE("the sides that pooling gives on 10 by 10") {
  struct Row {
    int window, stride, padding, side;
  };
  const Tensor x = zeros({2, 3, 10, 10}, here());
  for (const auto [window, stride, padding, side] : {Row{3, 1, 0, 8},
                                                     {2, 1, 0, 9},
                                                     {4, 1, 0, 7},
                                                     {3, 2, 0, 4},
                                                     {3, 3, 0, 3},
                                                     {3, 1, 1, 10},
                                                     {3, 1, 2, 12},
                                                     {3, 2, 2, 6}}) {
    CHECK(max_pool2d(x, window, {.stride = stride, .padding = padding}).shape() == Shape{2, 3, side, side});
    CHECK(min_pool2d(x, window, {.stride = stride, .padding = padding}).shape() == Shape{2, 3, side, side});
    CHECK(avg_pool2d(x[0], window, {.stride = stride, .padding = padding}).shape() == Shape{3, side, side});
  }
  CHECK(max_pool2d(x, {3, 2}).shape() == Shape{2, 3, 3, 5});
}

TEST_CASE("padding never wins, and a window wholly inside it passes no gradient") {
  const Tensor x = variable({{{-5, 7}}});
  for (const Ties ties : {Ties::First, Ties::All}) {
    const MaxPoolOptions options{.stride = 1, .padding = {0, 2}, .ties = ties};
    const Tensor highest = max_pool2d(x, {1, 2}, options);
    CHECK(holds(highest, {{{-kInf, -5, 7, 7, -kInf}}}));
    CHECK(holds(min_pool2d(x, {1, 2}, options), {{{kInf, -5, -5, 7, kInf}}}));
    CHECK(holds(grad(highest, {x}, {.grad_outputs = {ones_like(highest)}})[0], {{{1, 2}}}));
  }
  CHECK(holds(avg_pool2d(x, {1, 2}, {.stride = 1, .padding = {0, 2}}), {{{0, -2.5, 1, 3.5, 0}}}));
}

TEST_CASE("a tie sends the gradient to the first, or to all") {
  const Tensor x = variable({{{1, 4}, {4, 1}}});
  CHECK(holds(grad(sum(max_pool2d(x, 2)), {x})[0], {{{0, 1}, {0, 0}}}));
  CHECK(holds(grad(sum(min_pool2d(x, 2)), {x})[0], {{{1, 0}, {0, 0}}}));
  CHECK(holds(grad(sum(max_pool2d(x, 2, {.ties = Ties::All})), {x})[0], {{{0, 1}, {1, 0}}}));
}

TEST_CASE("the last of 256 or 257 positions can win") {
  for (const int64_t width : {256, 257}) {
    const Tensor x = counting({1, 1, width}).requires_grad_();
    CHECK(is_identical(grad(sum(max_pool2d(x, {1, width})), {x})[0], (x == width - 1).to(DType::Float32)));
  }
}

TEST_CASE("batch norm updates its running statistics with the unbiased variance, in training only") {
  const Tensor x = numbers({{1}, {3}});
  const Tensor running_mean = numbers({10});
  const Tensor running_var = numbers({30});
  CHECK(holds(batch_norm(x, running_mean, running_var, {.training = true, .momentum = 0.5, .eps = 0}),
              {{-1}, {1}}));
  CHECK(holds(batch_norm(x, running_mean, running_var, {.eps = 0}), {{-1.25}, {-0.75}}));
  CHECK(holds(running_mean, {6}));
  CHECK(holds(running_var, {16}));
}

}  // namespace gradus::testing
