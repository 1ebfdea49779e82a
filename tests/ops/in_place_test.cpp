#include "support/tensors.h"

namespace gradus::testing {

TEST_CASE("compound assignment writes to the memory that all handles share") {
  const Tensor x = counting({2, 2});
  const Tensor column = x.t()[1];
  x += numbers({10, 20});
  x -= 1;
  x *= numbers({{1}, {2}});
  x /= 2;
  CHECK(holds(x, {{4.5, 10}, {11, 22}}));
  CHECK(holds(column, {10, 22}));
}

TEST_CASE("the in-place ops return their target") {
  const Tensor y = numbers({1, -2});
  CHECK(axpby_(y, 2, numbers({10, 20}), -3).is_same(y));
  CHECK(holds(y, {17, 46}));
  CHECK(holds(scale_(y, 0.5), {8.5, 23}));
  CHECK(holds(clamp_(y, 9, 20), {9, 20}));
  CHECK(holds(y.fill_(3), {3, 3}));
  CHECK(holds(y.zero_(), {0, 0}));
}

TEST_CASE("in-place activations give the bits of the recorded ones, and keep to their view") {
  using Activation = Tensor (*)(const Tensor&);
  for (const auto& [in_place, plain] :
       {std::pair<Activation, Activation>{relu_, relu}, {sigmoid_, sigmoid}, {tanh_, tanh}}) {
    const Tensor before = randn({19, 2}, here());
    const Tensor x = before.clone();
    in_place(x.select(1, 0));
    CHECK(is_identical(x, stack({plain(before.select(1, 0)), before.select(1, 1)}, 1)));
  }
}

TEST_CASE("each write gives the values and gradients of its op out of place") {
  using Op = std::function<Tensor(const Tensor&, const Tensor&)>;
  const Tensor rows = integers({2, 0, 1});
  const Tensor places = integers({{0, 2, 1}, {1, 0, 2}});
#define BOTH(in_place, plain)                                                                               \
  std::tuple<const char*, Op, Op> {                                                                         \
#in_place,                                                                                              \
        [&]([[maybe_unused]] auto& x,                                                                       \
            [[maybe_unused]] auto& w) { return in_place; }, [&]([[maybe_unused]] auto& x,                   \
                                                                [[maybe_unused]] auto& w) { return plain; } \
  }
  const std::vector writes{BOTH(x.add_(w), x + w),
                           BOTH(x.sub_(w), x - w),
                           BOTH(x.mul_(w), x * w),
                           BOTH(x.div_(w), x / w),
                           BOTH(x.pow_(w), pow(x, w)),
                           BOTH(x %= w, x % w),
                           BOTH(x.neg_(), -x),
                           BOTH(x.abs_(), abs(x)),
                           BOTH(x.sqrt_(), sqrt(x)),
                           BOTH(x.exp_(), exp(x)),
                           BOTH(x.log_(), log(x)),
                           BOTH(x.tril_(), tril(x)),
                           BOTH(x.triu_(1), triu(x, 1)),
                           BOTH(x.clamp_(w, 1), clamp(x, w, 1)),
                           BOTH(x.clamp_min_(w), clamp_min(x, w)),
                           BOTH(x.clamp_max_(1), clamp_max(x, 1)),
                           BOTH(x.sub_(1).relu_(), relu(x - 1)),
                           BOTH(x.sigmoid_(), sigmoid(x)),
                           BOTH(x.tanh_(), tanh(x)),
                           BOTH(silu_(x), silu(x)),
                           BOTH(elu_(x -= 1), elu(x - 1)),
                           BOTH(leaky_relu_(x -= 1), leaky_relu(x - 1)),
                           BOTH(hardtanh_(x), hardtanh(x)),
                           BOTH(axpby_(x, 2, w, 3), 2 * w + 3 * x),
                           BOTH(scale_(x, w), x * w),
                           BOTH(x.masked_fill_(w > 1, 2), masked_fill(x, w > 1, 2)),
                           BOTH(x.index_add_(1, rows, w), index_add(x, 1, rows, w)),
                           BOTH(x.index_copy_(0, rows, w), w[argsort(rows)]),
                           BOTH(x.index_copy_(1, rows, w), index_copy(x, 1, rows, w)),
                           BOTH(x.index_fill_(1, rows[0], 4), masked_fill(x, rows == 1, 4)),
                           BOTH(x.index_fill_(0, rows[1], 4), index_fill(x, 0, rows[1], 4)),
                           BOTH(x.index_put_({rows}, w), index_put(x, {rows}, w)),
                           BOTH(x.scatter_(1, places, w), scatter(x, 1, places, w)),
                           BOTH(x.scatter_add_(0, places, w), scatter_add(x, 0, places, w))};
#undef BOTH
  const Tensor source = (rand({3, 3}, here(DType::Float64)) + 0.5).requires_grad_();
  const Tensor other = (rand({3, 3}, here(DType::Float64)) + 0.5).requires_grad_();
  const auto gradients = [&](const Tensor& y) {
    return stack(grad(sum(sin(y) + source * other), {source, other}));
  };
  for (const auto& [name, in_place, plain] : writes) {
    const std::string op = name;  // Clang 14 cannot capture a binding
    INFO(op);
    for (const bool is_view : {false, true}) {
      const Tensor x = is_view ? stack({source, source}, 2).select(2, 1) : source * 1;
      CHECK(in_place(x, other).is_same(x));
      CHECK(is_close(x, plain(source, other), 1e-14));
      CHECK(is_close(gradients(x), gradients(plain(source, other)), 1e-14));
    }
    CHECK(is_close(in_place(source.detach().clone(), other.detach()), plain(source, other), 1e-14));
  }
}

TEST_CASE("copy_ fills one row of a batch from any dtype, and broadcasts") {
  const Tensor batch = zeros({3, 2}, here());
  batch[1].copy_(tensor(std::vector<uint8_t>{7, 255}));
  batch[-1].copy_(integers(4));
  CHECK(holds(batch, {{0, 0}, {7, 255}, {4, 4}}));
}

TEST_CASE("a source that overlaps the target is read as it was") {
  constexpr int64_t kSide = 37;
  const Tensor x = counting({kSide, kSide});
  const Tensor flat = x.flatten();
  const Tensor old = x.clone();
  const auto head = [](const Tensor& values) { return values.flatten().slice(0, 0, -1); };
  const auto tail = [](const Tensor& values) { return values.flatten().slice(0, 1); };
  SUBCASE("shifted forwards") { CHECK(is_identical(tail(x).copy_(head(x)), head(old))); }
  SUBCASE("shifted backwards") { CHECK(is_identical(head(x).copy_(tail(x)), tail(old))); }
  SUBCASE("shifted and added") { CHECK(is_identical(tail(x) += head(x), tail(old) + head(old))); }
  SUBCASE("transposed") { CHECK(is_identical(x.copy_(x.t()), old.t())); }
  SUBCASE("transposed and subtracted") { CHECK(is_identical(x -= x.t(), old - old.t())); }
  SUBCASE("transposed in axpby_") { CHECK(is_identical(axpby_(x, 2, x.t(), 3), 2 * old.t() + 3 * old)); }
  SUBCASE("as one of its own rows") { CHECK(is_identical(x -= x[0], old - old[0])); }
  SUBCASE("as one of its own elements") { CHECK(is_identical(x /= flat[2], old / 2)); }
  SUBCASE("as a bound") { CHECK(is_identical(clamp_(x, x.t(), 1000), clamp(old, old.t(), 1000))); }
  SUBCASE("as itself") { CHECK(is_identical(x *= x, square(old))); }
  SUBCASE("as itself in a copy") { CHECK(is_identical(x.copy_(x), old)); }
}

TEST_CASE("overlap is also seen between two views of the caller's memory") {
  std::vector<float> host{1, 2, 3, 4};
  from_blob(host.data() + 1, 3) += from_blob(host.data(), 3);
  CHECK(host == std::vector<float>{1, 3, 5, 7});
}

TEST_CASE("a write that makes no sense is refused, and changes nothing") {
  const Tensor x = integers({1, 2});
  CHECK_ERROR(x += integers({{1, 2}, {3, 4}}), "the source [2, 2] does not fit the target [2]");
  CHECK_ERROR(x.copy_(integers({1, 2, 3})), "the source [3] does not fit the target [2]");
  CHECK_ERROR(x.expand({3, 2}) += 1, "the target [3, 2] is expanded");
  CHECK_ERROR(x *= 0.5, "the result is float32, which the int64 target [2] cannot hold");
  CHECK_ERROR(x /= 2, "cannot hold");
  CHECK_ERROR(tanh_(x), "cannot hold");
  CHECK_ERROR(x.fill_(kInf), "inf does not fit in int64");
  CHECK_ERROR(clamp_(x.to(DType::UInt8), 300, 400), "300 does not fit in uint8");
  CHECK(holds(x, {1, 2}));
}

TEST_CASE("the target keeps its dtype") {
  CHECK(is_identical(numbers({1}, DType::Float16) += numbers({0.5}, DType::Float64),
                     numbers({1.5}, DType::Float16)));
  CHECK(is_identical(numbers({1}, DType::Int32) += integers({2}), numbers({3}, DType::Int32)));
}

}  // namespace gradus::testing
