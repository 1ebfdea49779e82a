// What a PyTorch user writes first does the same here, or does not compile.
#include "support/tensors.h"

namespace gradus::testing {
namespace {

template <class Call, class... Arguments>
constexpr bool kCompiles = std::is_invocable_v<Call, const Tensor&, Arguments...>;

#define CALL(...) [](const auto& x, [[maybe_unused]] auto n) -> decltype(void(__VA_ARGS__)) {}

bool takes_only_integers(auto call) {
  using Call = decltype(call);
  return kCompiles<Call, int> && kCompiles<Call, size_t> && kCompiles<Call, int64_t> &&
         !kCompiles<Call, bool> && !kCompiles<Call, float> && !kCompiles<Call, double>;
}

bool takes_an_integer(auto call) { return kCompiles<decltype(call), int>; }

}  // namespace

TEST_CASE("a bool or a fraction is no dimension, index or count") {
  const auto calls = std::tuple(
      CALL(x[n]), CALL(x[{0, n}]), CALL(x[Range{n}]), CALL(x[Range{0, n}]), CALL(x[Range{0, 1, n}]),
      CALL(x.size(n)), CALL(x.stride(n)), CALL(x.shape()[n]), CALL(x.mean({-1, n})), CALL(x.sum(n)),
      CALL(var(x, n)), CALL(x.reshape({n, -1})), CALL(x.softmax(n)), CALL(log_softmax(x, n)), CALL(max(x, n)),
      CALL(x.argmax(n)), CALL(argmin(x, n)), CALL(x.narrow(0, n, 1)), CALL(narrow(x, 0, 0, n)),
      CALL(x.select(0, n)), CALL(slice(x, 0, 0, n)), CALL(x.unsqueeze(n)), CALL(x.transpose(0, n)),
      CALL(x.flatten(n)), CALL(cat({x, x}, n)), CALL(stack({x, x}, n)), CALL(x.split(n)), CALL(chunk(x, n)),
      CALL(unbind(x, n)), CALL(x.topk(n)), CALL(sort(x, {.dim = n})), CALL(cumsum(x, n)), CALL(tril(x, n)),
      CALL(gather(x, n, x)), CALL(scatter(x, n, x, x)), CALL(one_hot(x, n)), CALL(repeat_interleave(x, n)),
      CALL(normalize(x, {.dim = n})), CALL(max_pool2d(x, n)), CALL(max_pool2d(x, 2, {.stride = n})),
      CALL(conv2d(x, x, x, {.padding = n})), CALL(x + eye(n)), CALL(x + linspace(0, 1, n)));
  int position = 0;
  const auto check = [&](auto call) {
    INFO("call ", position++);
    CHECK(takes_only_integers(call));
  };
  std::apply([&](auto... call) { (check(call), ...); }, calls);
}

TEST_CASE("a number that PyTorch's norm takes as p is no dimension") {
  constexpr auto kMethod = CALL(x.norm(n));
  constexpr auto kFunction = CALL(norm(x, n));
  constexpr auto kWithKeepdim = CALL(x.norm(n, {.keepdim = true}));
  CHECK_FALSE(takes_an_integer(kMethod));
  CHECK_FALSE(takes_an_integer(kFunction));
  CHECK_FALSE(takes_an_integer(kWithKeepdim));

  const Tensor x = tensor({{3.0, -4.0}}, here());
  CHECK(is_close(x.norm({1}), tensor({5.0})));
  CHECK(is_close(norm(x, {1}, {.keepdim = true}), tensor({{5.0}})));
  CHECK(is_close(norm(x, 1, {.p = 1}), tensor({7.0})));
  CHECK(is_close(x.norm(1, {.p = 1, .keepdim = true}), tensor({{7.0}})));
}

TEST_CASE("Python's list of rows is no range") {
  constexpr auto kList = CALL(x[{{n, n}}]);
  CHECK_FALSE(takes_an_integer(kList));
}

TEST_CASE("a shape counts from the end, and checks its index") {
  const Shape shape = zeros({2, 3, 4}).shape();
  CHECK(shape[-1] == 4);
  CHECK(shape[-3] == 2);
  CHECK_ERROR(shape[3], "there is no position 3 in [2, 3, 4]");
  CHECK_ERROR(shape[-4], "there is no position -4 in [2, 3, 4]");
  CHECK_ERROR(Shape().back(), "there is no position -1 in []");
}

TEST_CASE("data_ptr gives row-major values or says what to do") {
  const Tensor image = conv2d(arange(50.0).reshape({1, 2, 5, 5}), ones({3, 2, 3, 3}));
  const Tensor matrix = arange(6.0).reshape({2, 3});
  for (const Tensor& x : {image, matrix.t(), matrix[{Range{}, 0}], matrix[0].expand({2, 3})}) {
    CHECK_ERROR(x.data_ptr<float>(), "not row-major. Keep the result of contiguous()");
    const Tensor dense = x.contiguous();
    CHECK(dense.data_ptr<float>()[1] == x.flatten()[1].item<float>());
    CHECK(x.strided_data_ptr<float>()[x.stride(-1)] == x.flatten()[1].item<float>());
  }
  CHECK_ERROR(image.strided_data_ptr<double>(), "strided_data_ptr: the tensor is float32, not float64");
}

}  // namespace gradus::testing
