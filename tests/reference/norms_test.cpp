// Written by generate.py from groups/norms.py. Do not edit.
#include "reference/check.h"

namespace gradus::testing {

TEST_SUITE_BEGIN("norms");

TEST_CASE("batch_norm(x, None, None, weight=w, bias=b, training=True)") {
  check_op([](const Inputs& in) -> Tensor {
    return batch_norm(in["x"], Tensor{}, Tensor{}, {.weight = in["w"], .bias = in["b"], .training = true});
  });
}

TEST_CASE("batch_norm(x, None, None, weight=w, bias=b, training=True) #2") {
  check_op([](const Inputs& in) -> Tensor {
    return batch_norm(in["x"], Tensor{}, Tensor{}, {.weight = in["w"], .bias = in["b"], .training = true});
  });
}

TEST_CASE("batch_norm(x, None, None, weight=w, bias=b, training=True) #3") {
  check_op([](const Inputs& in) -> Tensor {
    return batch_norm(in["x"], Tensor{}, Tensor{}, {.weight = in["w"], .bias = in["b"], .training = true});
  });
}

TEST_CASE("batch_norm(x, None, None, weight=w, bias=b, training=True) #4") {
  check_op([](const Inputs& in) -> Tensor {
    return batch_norm(in["x"], Tensor{}, Tensor{}, {.weight = in["w"], .bias = in["b"], .training = true});
  });
}

TEST_CASE("batch_norm(x, None, None, training=True, eps=0.1)") {
  check_op([](const Inputs& in) -> Tensor {
    return batch_norm(in["x"], Tensor{}, Tensor{}, {.training = true, .eps = 0.1});
  });
}

TEST_CASE("batch_norm(x, c_mean, c_var, weight=w, bias=b)") {
  check_op([](const Inputs& in) -> Tensor {
    return batch_norm(in["x"], in["c_mean"], in["c_var"], {.weight = in["w"], .bias = in["b"]});
  });
}

TEST_CASE("batch_norm(x, c_mean, c_var, bias=b)") {
  check_op([](const Inputs& in) -> Tensor {
    return batch_norm(in["x"], in["c_mean"], in["c_var"], {.bias = in["b"]});
  });
}

TEST_CASE("group_norm(x, 2, weight=w, bias=b)") {
  check_op([](const Inputs& in) -> Tensor {
    return group_norm(in["x"], 2, {.weight = in["w"], .bias = in["b"]});
  });
}

TEST_CASE("group_norm(x, 4, eps=0.1)") {
  check_op([](const Inputs& in) -> Tensor { return group_norm(in["x"], 4, {.eps = 0.1}); });
}

TEST_SUITE_END();

}  // namespace gradus::testing
