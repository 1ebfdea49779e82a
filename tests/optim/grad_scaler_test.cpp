#include <gradus/optim/optim.h>

#include "support/state.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::optim;
using namespace gradus::testing;

namespace {

// One whole iteration in which the only parameter's gradient is `gradient`. Returns whether it stepped.
bool iterate(GradScaler& scaler, Optimizer& optimizer, double gradient) {
  optimizer.zero_grad();
  scaler.scale(sum(optimizer.parameters()[0] * gradient)).backward();
  const bool stepped = scaler.step(optimizer);
  scaler.update();
  return stepped;
}

}  // namespace

TEST_CASE("the scaler saves a gradient that float16 would lose") {
  for (const bool enabled : {false, true}) {
    const Tensor weight = variable({{0}});
    SGD optimizer({weight}, {.lr = 1});
    GradScaler scaler({.enabled = enabled});
    const Tensor loss = [&] {
      const Autocast mixed(DType::Float16);
      return sum(linear(numbers({1}), weight)) * 0x1p-30;
    }();
    scaler.scale(loss).backward();
    CHECK(scaler.step(optimizer));
    scaler.update();
    CHECK(holds(weight, {{enabled ? -0x1p-30 : 0}}));
  }
}

TEST_CASE("the scale backs off and the step is skipped on overflow, and it grows after good steps") {
  const Tensor x = variable({0, 0});
  SGD optimizer({x}, {.lr = 1});
  GradScaler scaler({.init_scale = 8, .growth_interval = 2});
  CHECK(iterate(scaler, optimizer, 1));
  CHECK_FALSE(iterate(scaler, optimizer, 1e38));
  CHECK_FALSE(iterate(scaler, optimizer, kNan));
  CHECK(iterate(scaler, optimizer, 1));
  CHECK(scaler.get_scale() == 2);
  CHECK(holds(x, {-2, -2}));

  GradScaler resumed;
  resumed.load_state_dict(scaler.state_dict());
  CHECK(iterate(resumed, optimizer, 1));
  CHECK(resumed.get_scale() == 4);
}

TEST_CASE("finite gradients get their step, even if their sum overflows") {
  for (const DType dtype : {DType::Float32, DType::BFloat16}) {
    const Tensor x = zeros({4}, here(dtype)).requires_grad_();
    SGD optimizer({x}, {.lr = 0x1p-126});
    GradScaler scaler({.init_scale = 1});
    CHECK(iterate(scaler, optimizer, 0x1p127));
    CHECK(holds(x, {-2, -2, -2, -2}));
  }
}

TEST_CASE("gradients are unscaled once, so they can be clipped, and each optimizer is judged alone") {
  const Tensor a = variable({0});
  const Tensor b = variable({0});
  SGD good({a}, {.lr = 1});
  SGD bad({b}, {.lr = 1});
  GradScaler scaler;
  scaler.scale(sum(3 * a + kInf * b)).backward();
  scaler.unscale_(good);
  CHECK(holds(a.grad(), {3}));
  CHECK_ERROR(scaler.unscale_(good), "unscaled already");
  clip_grad_value_({a}, 2);
  CHECK(scaler.step(good));
  CHECK_FALSE(scaler.step(bad));
  CHECK_ERROR(scaler.step(good), "call update() first");
  scaler.update();
  CHECK(holds(cat({a, b}), {-2, 0}));
  CHECK(scaler.get_scale() == 32768);
}

TEST_CASE("the scaler refuses misuse") {
  CHECK_ERROR(GradScaler({.init_scale = 0}), "the scale is 0");
  CHECK_ERROR(GradScaler({.growth_factor = 1}), "growth_factor is 1");
  CHECK_ERROR(GradScaler({.backoff_factor = 1}), "backoff_factor is 1");
  CHECK_ERROR(GradScaler({.growth_interval = 0}), "growth_interval is 0");
  GradScaler scaler;
  CHECK_ERROR(scaler.update(), "needs a step(optimizer) before it");
  SGD half({random_variable({1}, DType::Float16)});
  CHECK_ERROR(iterate(scaler, half, 1), "keep the model in float32");
  TensorMap state = scaler.state_dict();
  state["scale"] = tensor(-1.0);
  CHECK_ERROR(scaler.load_state_dict(state), "the scale is -1");
  CHECK(scaler.get_scale() == 65536);
}
