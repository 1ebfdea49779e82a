#include "support/tensors.h"

namespace gradus::testing {

TEST_CASE("a weight that changed before backward is an error that names the op") {
  const Tensor x = random_variable({2, 3});
  const Tensor weight = random_variable({3, 4});
  const Tensor loss = sum(matmul(x, weight));
  {
    const NoGrad no_grad;
    SUBCASE("by an update") { weight -= 0.1; }
    SUBCASE("by a copy") { weight.copy_(zeros_like(weight)); }
    SUBCASE("by a fill") { weight.zero_(); }
    SUBCASE("through a view") { weight.t()[1].fill_(1); }
    SUBCASE("through a detached handle") { relu_(weight.detach()); }
    SUBCASE("by axpby_") { axpby_(weight, 1, weight, 1); }
  }
  CHECK_ERROR(loss.backward(), "backward of matmul: its input [3, 4] was changed in place");
}

TEST_CASE("an output that changed before backward is an error") {
  const Tensor y = exp(variable({1, 2}));
  y.detach() *= 2;
  CHECK_ERROR(sum(y).backward(), "backward of exp: its output [2] was changed in place");
}

TEST_CASE("a batch or its labels that were refilled before backward are an error") {
  const Tensor weight = random_variable({3, 4});
  const Tensor batch = randn({2, 4}, here());
  const Tensor labels = integers({0, 2});
  const Tensor loss = cross_entropy(linear(batch, weight), labels);
  SUBCASE("the batch") { batch[0].copy_(ones(4, here())); }
  SUBCASE("the labels") { labels.fill_(1); }
  CHECK_ERROR(loss.backward(), "was changed in place");
}

TEST_CASE("a value that no wanted gradient needs may change") {
  const Tensor x = variable({1, 2});
  const Tensor offset = numbers({3, 4});
  const Tensor loss = sum(x * numbers({5, 6}) + offset);
  offset.zero_();
  x.detach().zero_();
  loss.backward();
  CHECK(holds(x.grad(), {5, 6}));
}

TEST_CASE("gradient descent by hand finds a minimum") {
  const Tensor x = variable({0, 0});
  for (int step = 0; step < 20; ++step) {
    sum(square(x - numbers({3, -1}))).backward();
    const NoGrad no_grad;
    x -= 0.4 * x.grad();
    x.grad().zero_();
  }
  CHECK(is_close(x, numbers({3, -1})));
}

}  // namespace gradus::testing
