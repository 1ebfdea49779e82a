#include <gradus/nn/layers/sequential.h>
#include <gradus/nn/layers/wrappers.h>

#include "support/tensors.h"

namespace gradus::testing {
namespace {

/// Its value is fine at 0, where its gradient is 0 * inf.
Tensor length(const Tensor& x) { return sqrt(sum(square(x))); }

nn::Sequential net_around(Tensor (*function)(const Tensor&)) {
  return nn::Sequential(nn::Identity(), nn::Sequential(nn::Identity(), nn::Lambda(function)));
}

}  // namespace

TEST_CASE("anomaly mode names the first op that makes a NaN, until its scope ends") {
  const Tensor x = numbers({-1, 4});
  const Tensor missing = x * kNan;
  {
    const DetectAnomaly anomaly;
    CHECK_ERROR(exp(sqrt(x)), "sqrt: the result [2] has NaN; input 0 [2] runs from -1 to 4");
    CHECK_ERROR(x + missing, "add: the result [2] has NaN; input 1 [2] held NaN already");
    CHECK_ERROR(net_around(log)(x), "in 1.1 (Lambda): log: the result [2] has NaN");
  }
  CHECK(holds(isnan(sqrt(x)), {1, 0}));
}

TEST_CASE("anomaly mode names the backward closure that makes a NaN, with its module's path") {
  const Tensor x = variable({0, 0});
  const DetectAnomaly anomaly;
  CHECK_ERROR(length(x).backward(), "backward of square: the gradient of input 0 [2] has NaN");
  nn::Sequential net = net_around(length);
  CHECK_ERROR(net(x).backward(), "in 1.1 (Lambda): backward of square: the gradient of input 0 [2] has NaN");
  CHECK_ERROR(checkpoint(net, x).backward(), "in 1.1 (Lambda): backward of square");
  CHECK_FALSE(x.grad().defined());
  CHECK_ERROR(log(x - 1), "log: the result");  // the failures left it watching
}

TEST_CASE("anomaly mode finds a NaN that is added to a part of a gradient") {
  const Tensor x = variable({1, 2});
  const DetectAnomaly anomaly;
  const Tensor row = x[0];
  Tensor seed = numbers(0);
  seed.fill_(kNan);
  CHECK_ERROR(row.backward(seed), "backward of select: the gradient of input 0 [2] has NaN");
}

TEST_CASE("the name of a place lives as long as the nodes that were made there") {
  const DetectAnomaly anomaly;
  Tensor y;
  {
    const detail::Place place("somewhere");
    y = variable(1) * 2;
  }
  const detail::Ref<detail::PlaceName> name = detail::state_of(y).node->place;
  CHECK(name->text == "somewhere");
  y = {};
  CHECK(name->has_one_owner());
}

TEST_CASE("anomaly mode lets pass what is not a fault") {
  const Tensor x = variable({0, 2});
  const Tensor missing = numbers({kNan, 1.0});
  const DetectAnomaly anomaly;
  sum(pow(x, zeros_like(x)) + norm(x * 0)).backward();  // pow's closure makes a NaN and masks it
  CHECK(holds(x.grad(), {0, 0}));
  CHECK(holds(nan_to_num(missing.view({1, 2})), {{0, 1}}));
  CHECK(allclose(log(x), log(x)));
}

}  // namespace gradus::testing
