// Written by generate.py from groups/activations.py. Do not edit.
#include "reference/check.h"

namespace gradus::testing {

TEST_SUITE_BEGIN("activations");

TEST_CASE("logsigmoid(x)") {
  check_op([](const Inputs& in) -> Tensor { return logsigmoid(in["x"]); });
}

TEST_CASE("logsigmoid(x) #2") {
  check_op([](const Inputs& in) -> Tensor { return logsigmoid(in["x"]); });
}

TEST_CASE("gelu(x)") {
  check_op([](const Inputs& in) -> Tensor { return gelu(in["x"]); });
}

TEST_CASE("silu(x)") {
  check_op([](const Inputs& in) -> Tensor { return silu(in["x"]); });
}

TEST_CASE("elu(x)") {
  check_op([](const Inputs& in) -> Tensor { return elu(in["x"]); });
}

TEST_CASE("softplus(x)") {
  check_op([](const Inputs& in) -> Tensor { return softplus(in["x"]); });
}

TEST_CASE("mish(x)") {
  check_op([](const Inputs& in) -> Tensor { return mish(in["x"]); });
}

TEST_CASE("logsigmoid(x) #3") {
  check_op([](const Inputs& in) -> Tensor { return logsigmoid(in["x"]); });
}

TEST_CASE("gelu(x, approximate='tanh')") {
  check_op([](const Inputs& in) -> Tensor { return gelu(in["x"], {.approximate = Approximate::Tanh}); });
}

TEST_CASE("leaky_relu(x, negative_slope=0.2)") {
  check_op([](const Inputs& in) -> Tensor { return leaky_relu(in["x"], {.negative_slope = 0.2}); });
}

TEST_CASE("prelu(x, a)") {
  check_op([](const Inputs& in) -> Tensor { return prelu(in["x"], in["a"]); });
}

TEST_CASE("gelu(x) #2") {
  check_op([](const Inputs& in) -> Tensor { return gelu(in["x"]); });
}

TEST_CASE("silu(x) #2") {
  check_op([](const Inputs& in) -> Tensor { return silu(in["x"]); });
}

TEST_CASE("mish(x) #2") {
  check_op([](const Inputs& in) -> Tensor { return mish(in["x"]); });
}

TEST_CASE("selu(x)") {
  check_op([](const Inputs& in) -> Tensor { return selu(in["x"]); });
}

TEST_CASE("softplus(x) #2") {
  check_op([](const Inputs& in) -> Tensor { return softplus(in["x"]); });
}

TEST_CASE("relu6(x)") {
  check_op([](const Inputs& in) -> Tensor { return relu6(in["x"]); });
}

TEST_CASE("hardswish(x)") {
  check_op([](const Inputs& in) -> Tensor { return hardswish(in["x"]); });
}

TEST_CASE("hardsigmoid(x)") {
  check_op([](const Inputs& in) -> Tensor { return hardsigmoid(in["x"]); });
}

TEST_CASE("gelu(x, approximate='tanh') #2") {
  check_op([](const Inputs& in) -> Tensor { return gelu(in["x"], {.approximate = Approximate::Tanh}); });
}

TEST_CASE("hardswish(x) #2") {
  check_op([](const Inputs& in) -> Tensor { return hardswish(in["x"]); });
}

TEST_CASE("hardswish(x * 3) + selu(x) + relu6(x * 5)") {
  check_op([](const Inputs& in) -> Tensor {
    return ((hardswish((in["x"] * 3)) + selu(in["x"])) + relu6((in["x"] * 5)));
  });
}

TEST_CASE("hardtanh(x, min_val=-1, max_val=2.5) + elu(x, alpha=0.3) + leaky_relu(x)") {
  check_op([](const Inputs& in) -> Tensor {
    return ((hardtanh(in["x"], {.min_val = -1, .max_val = 2.5}) + elu(in["x"], {.alpha = 0.3})) +
            leaky_relu(in["x"]));
  });
}

TEST_CASE("softplus(x, beta=2, threshold=3)") {
  check_op([](const Inputs& in) -> Tensor { return softplus(in["x"], {.beta = 2, .threshold = 3}); });
}

TEST_CASE("prelu(x, a) #2") {
  check_op([](const Inputs& in) -> Tensor { return prelu(in["x"], in["a"]); });
}

TEST_CASE("glu(x, 1)") {
  check_op([](const Inputs& in) -> Tensor { return glu(in["x"], 1); });
}

TEST_SUITE_END();

}  // namespace gradus::testing
