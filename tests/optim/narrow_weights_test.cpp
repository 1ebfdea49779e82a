// Optimizers on float16 and bfloat16 weights.
#include <gradus/train/checkpoint.h>

#include <array>

#include "optim/each_optimizer.h"
#include "support/state.h"

using namespace gradus;
using namespace gradus::optim;
using namespace gradus::testing;

namespace {

constexpr std::array kNarrow{DType::Float16, DType::BFloat16};

Tensor weights(DType dtype) { return numbers({{1, -2}, {0.5, 0}, {0, 3}}, dtype).requires_grad_(); }

// Every dtype holds these gradients exactly, but float16 does not hold the squares of the last two.
void take_steps(Optimizer optimizer, int steps) {
  const Tensor grad = tensor({{1.0, -0.5}, {0.0, 0.0}, {0x1p-14, 16384.0}});
  for (const Tensor& w : optimizer.parameters()) w.set_grad(grad.to(w.dtype()).to(w.device()));
  for (int step = 0; step < steps; ++step) optimizer.step();
}

TensorMap without_masters(TensorMap state) {
  std::erase_if(state, [](const auto& entry) { return entry.first.starts_with("master_params."); });
  return state;
}

}  // namespace

TEST_CASE("16-bit weights are the rounding of float32 ones, and have the same state") {
  for_each_optimizer([](const std::string& /*name*/, const MakeOptimizer& make) {
    const Tensor wide = weights(DType::Float32);
    const Optimizer expected = make({wide});
    take_steps(expected, 60);
    for (const DType dtype : kNarrow) {
      const Tensor narrow = weights(dtype);
      const Optimizer actual = make({narrow});
      take_steps(actual, 60);
      CHECK(is_identical(narrow, wide.to(dtype)));
      CHECK(is_identical(actual.state_dict().at("master_params.0"), wide));
      check_same_state(without_masters(actual.state_dict()), expected.state_dict());
    }
  });
}

TEST_CASE("Adam moves a float16 weight whose gradient's square is too small for it") {
  const Tensor w = zeros({3}, here(DType::Float16)).requires_grad_();
  Adam optimizer({w}, {.lr = 0.01});
  for (const double grad : {1e-3, 0.0}) {
    w.set_grad(full_like(w, grad));
    optimizer.step();
  }
  CHECK(is_close(w, full({3}, -0.0167), 2e-5));
}

TEST_CASE("steps and weight decay too small for bfloat16 add up, also under a clamp on every step") {
  const Tensor pushed = numbers(1, DType::BFloat16).requires_grad_();
  const Tensor decayed = numbers(1, DType::BFloat16).requires_grad_();
  pushed.set_grad(ones_like(pushed));
  decayed.set_grad(zeros_like(decayed));
  SGD sgd({pushed}, {.lr = 1e-3});
  AdamW adam({decayed}, {.lr = 1e-3, .weight_decay = 1});
  for (int step = 0; step < 500; ++step) {
    sgd.step();
    adam.step();
    clamp_(pushed.detach(), -1, 1);
  }
  CHECK(holds(pushed, 0.5));
  CHECK(is_identical(decayed, numbers(0.60638, DType::BFloat16)));  // 0.999 to the 500th
}

TEST_CASE("a weight that is overwritten goes on from its new value, and its neighbours from their masters") {
  for_each_optimizer([](const std::string& /*name*/, const MakeOptimizer& make) {
    for (const DType dtype : kNarrow) {
      const Tensor wide = weights(DType::Float32);
      const Tensor narrow = weights(dtype);
      const Optimizer optimizer = make({wide, narrow});
      take_steps(optimizer, 5);
      for (const Tensor& w : {wide, narrow}) w.detach()[0].fill_(0.25);
      take_steps(optimizer, 5);
      CHECK(is_identical(optimizer.state_dict().at("master_params.1"), wide));
      CHECK(is_identical(narrow, wide.to(dtype)));
    }
  });
}

TEST_CASE("a 16-bit weight without a gradient keeps what was written to it") {
  for_each_optimizer([](const std::string& /*name*/, const MakeOptimizer& make) {
    const Tensor w = weights(DType::BFloat16);
    Optimizer optimizer = make({w});
    take_steps(optimizer, 1);
    optimizer.zero_grad();
    w.detach().zero_();
    optimizer.step();
    CHECK(is_identical(w, zeros_like(w)));
  });
}

TEST_CASE("16-bit weights resume with the same bits, whether they are loaded and converted first or last") {
  for_each_optimizer([](const std::string& /*name*/, const MakeOptimizer& make) {
    for (const DType dtype : kNarrow) {
      const Tensor unbroken = weights(dtype);
      const Optimizer original = make({unbroken});
      take_steps(original, 7);
      const TensorMap saved = original.state_dict();
      const Tensor saved_weights = unbroken.detach().clone();
      take_steps(original, 7);
      for (const bool is_optimizer_first : {false, true}) {
        const Tensor w = zeros({3, 2}, {.requires_grad = true});
        Optimizer resumed = make({w});
        if (is_optimizer_first) resumed.load_state_dict(saved);
        detail::convert_in_place(w, dtype, device());
        w.detach().copy_(saved_weights);
        if (!is_optimizer_first) resumed.load_state_dict(saved);
        take_steps(resumed, 7);
        CHECK(is_identical(w, unbroken));
        check_same_state(resumed.state_dict(), original.state_dict());
      }
    }
  });
}

TEST_CASE("the state follows a weight into and out of 16 bits, and to another device") {
  for_each_optimizer([](const std::string& /*name*/, const MakeOptimizer& make) {
    const Tensor w = weights(DType::Float32);
    const Optimizer optimizer = make({w});
    take_steps(optimizer, 1);
    for (const auto& [dtype, place] : {std::pair{DType::Float16, Device::cpu()},
                                       {DType::BFloat16, device()},
                                       {DType::Float64, Device::cpu()}}) {
      detail::convert_in_place(w, dtype, place);
      for (const int steps : {0, 1}) {
        take_steps(optimizer, steps);
        for (const auto& [key, values] : optimizer.state_dict()) {
          if (values.dim() < 2) continue;
          CHECK(values.dtype() == (dtype == DType::Float64 ? dtype : DType::Float32));
          CHECK(values.device() == place);
        }
      }
      CHECK(optimizer.state_dict().contains("master_params.0") == (dtype != DType::Float64));
      CHECK(is_close(w[0], tensor({1.0, -2.0}), 0.01));
    }
  });
}

TEST_CASE("the 16-bit state in a checkpoint of Gradus 0.1 is widened") {
  for_each_optimizer([](const std::string& name, const MakeOptimizer& make) {
    const TensorMap stored = train::load_part("tests/optim/narrow_state_0.1.safetensors", name);
    TensorMap widened = stored;
    for (auto& [key, values] : widened)
      if (element_size(values.dtype()) == 2) values = values.to(DType::Float32);
    const auto stepped_from = [&](const TensorMap& state, DType first, DType second) {
      Optimizer optimizer = make({numbers({1, -2, 0.5}, first), numbers({1, -2, 0.5}, second)});
      optimizer.load_state_dict(state);
      check_same_state(optimizer.state_dict(), widened);
      for (const Tensor& w : optimizer.parameters()) w.set_grad(ones_like(w));
      optimizer.step();
      return optimizer.parameters();
    };
    const std::vector<Tensor> narrow = stepped_from(stored, DType::Float16, DType::BFloat16);
    const std::vector<Tensor> wide = stepped_from(widened, DType::Float32, DType::Float32);
    for (const size_t i : {0, 1}) CHECK(is_identical(narrow[i], wide[i].to(kNarrow[i])));
  });
}

TEST_CASE("backward through a 16-bit weight that has been stepped since throws") {
  for_each_optimizer([](const std::string& /*name*/, const MakeOptimizer& make) {
    const Tensor w = weights(DType::Float16);
    const Tensor stale = sum(sin(w));
    take_steps(make({w}), 1);
    CHECK_ERROR(stale.backward(), "was changed in place");
  });
}

TEST_CASE("a custom rule works in float32, even under Autocast") {
  const Tensor w = weights(DType::Float16);
  const Autocast mixed(DType::Float16);
  const Custom optimizer("Mine", {w}, {}, {"mean"}, [](const Update& u) {
    for (const Tensor& x : {u.parameter(), u.grad(), u.buffer("mean"), matmul(u.grad().t(), u.grad())})
      CHECK(x.dtype() == DType::Float32);
    u.parameter().fill_(7);
  });
  take_steps(optimizer, 1);
  CHECK(is_identical(w, full_like(w, 7)));
}
