#include "support/tensors.h"

namespace gradus::testing {

static_assert(!std::is_constructible_v<Tensor, double>, "numbers become a tensor only through tensor()");

TEST_CASE("tensor takes its shape and dtype from nested braces") {
  CHECK(tensor(2.5).shape() == Shape{});
  CHECK(tensor({2.5}).shape() == Shape{1});
  CHECK(tensor({{1}, {2}}).shape() == Shape{2, 1});
  CHECK(tensor({{{1, 2, 3}}}).shape() == Shape{1, 1, 3});
  CHECK(tensor({1, 2}).dtype() == DType::Int64);
  CHECK(tensor({1, 2.5}).dtype() == DType::Float32);
  CHECK(tensor({true, false}).dtype() == DType::Bool);
  CHECK(numbers({{1, 2}, {3, 4}}).to_vector<int>() == std::vector{1, 2, 3, 4});
  CHECK_ERROR(tensor({{1, 2}, {3}}), "the rows have different shapes, [2] and [1]");
}

TEST_CASE("tensor loses no digits that its dtype can hold") {
  CHECK(numbers(0.1, DType::Float64).item<double>() == 0.1);
  CHECK(integers(INT64_MAX).item<int64_t>() == INT64_MAX);
  CHECK(full({}, INT64_MAX - 1, here()).item<int64_t>() == INT64_MAX - 1);
  CHECK_ERROR(numbers({1, 256}, DType::UInt8), "256 does not fit in uint8");
  CHECK_ERROR(full(2, 1e10, here(DType::Int32)), "does not fit in int32");
  CHECK_ERROR(full(2, kNan, here(DType::Int64)), "nan does not fit in int64");
}

TEST_CASE("host vectors are copied in and out, with conversion") {
  std::vector<double> host{1.75, -2.75, 0};
  const Tensor x = tensor(host, here());
  host[0] = 9;
  CHECK(x.dtype() == DType::Float64);
  CHECK(x.to_vector<float>() == std::vector{1.75F, -2.75F, 0.0F});
  CHECK(x.to_vector<int64_t>() == std::vector<int64_t>{1, -2, 0});
  CHECK(x.to_vector<bool>() == std::vector{true, true, false});
  CHECK(is_identical(tensor(std::vector<uint8_t>{1, 255}, here(DType::Float32)), numbers({1, 255})));
  CHECK(is_identical(tensor(std::vector{true, false}, here()), numbers({1, 0}, DType::Bool)));
  CHECK(tensor(std::vector<float>{}, here()).to_vector<float>().empty());
  CHECK(counting({2, 2}).t().to_vector<int>() == std::vector{0, 2, 1, 3});
}

TEST_CASE("item reads a tensor of one element") {
  CHECK(numbers({{2.5}}).item<float>() == 2.5F);
  CHECK(numbers(0.5).item<bool>());
  CHECK(counting({2, 3})[1][2].item<int>() == 5);
  CHECK_ERROR(numbers({1, 2}).item<float>(), "the tensor [2] is not a single number");
}

TEST_CASE("from_blob views the caller's memory") {
  std::vector<float> host{1, 2, 3, 4};
  const Tensor x = from_blob(host.data(), {2, 2});
  x[1] *= 10;
  host[0] = 7;
  CHECK(host == std::vector<float>{7, 2, 30, 40});
  CHECK(holds(x, {{7, 2}, {30, 40}}));
  CHECK(x.data_ptr<float>() == host.data());
  CHECK_ERROR(x.data_ptr<double>(), "the tensor is float32, not float64");
  CHECK_ERROR(from_blob(host.data(), 2, {.dtype = DType::Float64}), "the pointer is to float32, not float64");
  CHECK_ERROR(from_blob(static_cast<float*>(nullptr), 2), "null");
}

TEST_CASE("backward never writes to the caller's memory") {
  std::vector<float> host{5, 5};
  const Tensor x = tensor({-1.0, 1.0}, {.requires_grad = true});
  const Tensor y = relu(x);
  y.register_hook([&](const Tensor&) { return from_blob(host.data(), 2); });
  sum(y).backward();
  CHECK(holds(x.grad(), {0, 5}));
  CHECK(host == std::vector<float>{5, 5});
}

TEST_CASE("constant tensors in every dtype") {
  for (const DType dtype : kAllDTypes) {
    INFO(to_string(dtype));
    const Tensor x = ones({1, 2}, here(dtype));
    CHECK(is_identical(x, numbers({{1, 1}}, dtype)));
    CHECK(is_identical(zeros_like(x), numbers({{0, 0}}, dtype)));
    CHECK(is_identical(eye(2, 3, here(dtype)), numbers({{1, 0, 0}, {0, 1, 0}}, dtype)));
    CHECK(empty_like(x).dtype() == dtype);
    CHECK(ones_like(x).device() == device());
  }
  CHECK(zeros({2, 2}).dtype() == DType::Float32);
  CHECK(full(2, 7).dtype() == DType::Int64);
  CHECK(full(2, true).dtype() == DType::Bool);
  CHECK(holds(full_like(integers({1, 2}), 0.5, {.dtype = DType::Float64}), {0.5, 0.5}));
  CHECK(eye(0, here()).shape() == Shape{0, 0});
}

TEST_CASE("only the options make a new tensor require a gradient") {
  const Tensor x = zeros(2, {.dtype = DType::Float16, .device = device(), .requires_grad = true});
  CHECK(x.requires_grad());
  CHECK(x.is_leaf());
  CHECK(linspace(0, 1, 3, {.device = device(), .requires_grad = true}).is_leaf());
  CHECK_FALSE(ones_like(x).requires_grad());
  CHECK_ERROR(arange(3, {.requires_grad = true}), "int64 tensor cannot have a gradient");
}

TEST_CASE("arange") {
  CHECK(is_identical(arange(3, here()), integers({0, 1, 2})));
  CHECK(is_identical(arange(5, -1, -2, here()), integers({5, 3, 1})));
  CHECK(is_identical(arange(0.5, 2, here()), numbers({0.5, 1.5})));
  CHECK(is_identical(arange(INT64_MAX - 2, INT64_MAX, here()), integers({INT64_MAX - 2, INT64_MAX - 1})));
  CHECK(arange(0, 1, 0.1, here()).numel() == 10);
  CHECK(arange(2, 2, here()).numel() == 0);
  CHECK_ERROR(arange(0, 5, 0), "steps of 0 do not lead from 0 to 5");
  CHECK_ERROR(arange(0, 5, -1), "steps of -1");
  CHECK_ERROR(arange(kInf), "arange");
}

TEST_CASE("linspace") {
  CHECK(holds(linspace(-1, 1, 5, here()), {-1, -0.5, 0, 0.5, 1}));
  CHECK(holds(linspace(3, 9, 1, here()), {3}));
  CHECK(linspace(0.1, 0.7, 50, here(DType::Float64))[-1].item<double>() == 0.7);
  CHECK(linspace(0, 1, 0, here()).numel() == 0);
  CHECK_ERROR(linspace(0, 1, -2), "-2, is negative");
}

TEST_CASE("an undefined tensor is refused by name") {
  const Tensor none;
  const Tensor x = counting({2, 2});
  CHECK_FALSE(none.defined());
  CHECK_ERROR(none.shape(), "shape: the tensor is undefined");
  CHECK_ERROR(x + none, "add: the tensor is undefined");
  CHECK_ERROR(relu(none), "relu: the tensor is undefined");
  CHECK_ERROR(sum(none), "sum: the tensor is undefined");
  CHECK_ERROR(matmul(x, none), "matmul: the tensor is undefined");
  CHECK_ERROR(cat({x, none}), "cat: the tensor is undefined");
  CHECK_ERROR(zeros_like(none), "zeros_like: the tensor is undefined");
  CHECK_ERROR(x.copy_(none), "copy_: the tensor is undefined");
  CHECK_ERROR(cross_entropy(x, none), "cross_entropy: the tensor is undefined");
}

}  // namespace gradus::testing
