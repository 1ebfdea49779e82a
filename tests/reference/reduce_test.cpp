// Written by generate.py from groups/reduce.py. Do not edit.
#include "reference/check.h"

namespace gradus::testing {

TEST_SUITE_BEGIN("reduce");

TEST_CASE("sum(x)") {
  check_op([](const Inputs& in) -> Tensor { return sum(in["x"]); });
}

TEST_CASE("sum(x, 1)") {
  check_op([](const Inputs& in) -> Tensor { return sum(in["x"], 1); });
}

TEST_CASE("sum(x, (0, -1), keepdim=True)") {
  check_op([](const Inputs& in) -> Tensor { return sum(in["x"], {0, -1}, {.keepdim = true}); });
}

TEST_CASE("mean(x)") {
  check_op([](const Inputs& in) -> Tensor { return mean(in["x"]); });
}

TEST_CASE("mean(x, 1)") {
  check_op([](const Inputs& in) -> Tensor { return mean(in["x"], 1); });
}

TEST_CASE("mean(x, (0, -1), keepdim=True)") {
  check_op([](const Inputs& in) -> Tensor { return mean(in["x"], {0, -1}, {.keepdim = true}); });
}

TEST_CASE("amax(x)") {
  check_op([](const Inputs& in) -> Tensor { return amax(in["x"]); });
}

TEST_CASE("amax(x, 1)") {
  check_op([](const Inputs& in) -> Tensor { return amax(in["x"], 1); });
}

TEST_CASE("amax(x, (0, -1), keepdim=True)") {
  check_op([](const Inputs& in) -> Tensor { return amax(in["x"], {0, -1}, {.keepdim = true}); });
}

TEST_CASE("amin(x)") {
  check_op([](const Inputs& in) -> Tensor { return amin(in["x"]); });
}

TEST_CASE("amin(x, 1)") {
  check_op([](const Inputs& in) -> Tensor { return amin(in["x"], 1); });
}

TEST_CASE("amin(x, (0, -1), keepdim=True)") {
  check_op([](const Inputs& in) -> Tensor { return amin(in["x"], {0, -1}, {.keepdim = true}); });
}

TEST_CASE("max(x, 1).values") {
  check_op([](const Inputs& in) -> Tensor { return max(in["x"], 1).values; });
}

TEST_CASE("min(x, -1, keepdim=True).indices") {
  check_op([](const Inputs& in) -> Tensor { return min(in["x"], -1, {.keepdim = true}).indices; });
}

TEST_CASE("argmax(x, -1) + argmin(x, 2)") {
  check_op([](const Inputs& in) -> Tensor { return (argmax(in["x"], -1) + argmin(in["x"], 2)); });
}

TEST_CASE("sum(x > 0)") {
  check_op([](const Inputs& in) -> Tensor { return sum((in["x"] > 0)); });
}

TEST_CASE("softmax(x, -1)") {
  check_op([](const Inputs& in) -> Tensor { return softmax(in["x"], -1); });
}

TEST_CASE("softmax(x, 0)") {
  check_op([](const Inputs& in) -> Tensor { return softmax(in["x"], 0); });
}

TEST_CASE("log_softmax(x, -1)") {
  check_op([](const Inputs& in) -> Tensor { return log_softmax(in["x"], -1); });
}

TEST_CASE("log_softmax(x, 0)") {
  check_op([](const Inputs& in) -> Tensor { return log_softmax(in["x"], 0); });
}

TEST_CASE("logsumexp(x, -1)") {
  check_op([](const Inputs& in) -> Tensor { return logsumexp(in["x"], -1); });
}

TEST_CASE("logsumexp(x, 0)") {
  check_op([](const Inputs& in) -> Tensor { return logsumexp(in["x"], 0); });
}

TEST_CASE("max(x)") {
  check_op([](const Inputs& in) -> Tensor { return max(in["x"]); });
}

TEST_CASE("min(x)") {
  check_op([](const Inputs& in) -> Tensor { return min(in["x"]); });
}

TEST_CASE("argmax(x)") {
  check_op([](const Inputs& in) -> Tensor { return argmax(in["x"]); });
}

TEST_CASE("argmin(x)") {
  check_op([](const Inputs& in) -> Tensor { return argmin(in["x"]); });
}

TEST_CASE("max(x, 0).values") {
  check_op([](const Inputs& in) -> Tensor { return max(in["x"], 0).values; });
}

TEST_CASE("min(x, 0).values") {
  check_op([](const Inputs& in) -> Tensor { return min(in["x"], 0).values; });
}

TEST_CASE("amin(x, 1) #2") {
  check_op([](const Inputs& in) -> Tensor { return amin(in["x"], 1); });
}

TEST_CASE("argmax(c_x, 1) + argmin(c_x, 1, keepdim=True)") {
  check_op([](const Inputs& in) -> Tensor {
    return (argmax(in["c_x"], 1) + argmin(in["c_x"], 1, {.keepdim = true}));
  });
}

TEST_CASE("amax(c_x, 1) + amin(c_x, 1)") {
  check_op([](const Inputs& in) -> Tensor { return (amax(in["c_x"], 1) + amin(in["c_x"], 1)); });
}

TEST_CASE("logsumexp(x, (0, 2), keepdim=True)") {
  check_op([](const Inputs& in) -> Tensor { return logsumexp(in["x"], {0, 2}, {.keepdim = true}); });
}

TEST_CASE("sum(x, 0) + mean(x, -1) + softmax(x, 0)") {
  check_op([](const Inputs& in) -> Tensor {
    return ((sum(in["x"], 0) + mean(in["x"], -1)) + softmax(in["x"], 0));
  });
}

TEST_CASE("mean(c_x, 0)") {
  check_op([](const Inputs& in) -> Tensor { return mean(in["c_x"], 0); });
}

TEST_CASE("sum(i, 1) + amax(i, 1)") {
  check_op([](const Inputs& in) -> Tensor { return (sum(in["i"], 1) + amax(in["i"], 1)); });
}

TEST_CASE("softmax(x, 1) + log_softmax(x, 1)") {
  check_op([](const Inputs& in) -> Tensor { return (softmax(in["x"], 1) + log_softmax(in["x"], 1)); });
}

TEST_CASE("logical_or(any(a, 1), all(a, 1))") {
  check_op([](const Inputs& in) -> Tensor { return logical_or(any(in["a"], 1), all(in["a"], 1)); });
}

TEST_CASE("var(x, 1)") {
  check_op([](const Inputs& in) -> Tensor { return var(in["x"], 1); });
}

TEST_CASE("stddev(x, (0, 2), correction=0, keepdim=True)") {
  check_op([](const Inputs& in) -> Tensor {
    return stddev(in["x"], {0, 2}, {.correction = 0, .keepdim = true});
  });
}

TEST_CASE("prod(x, 1)") {
  check_op([](const Inputs& in) -> Tensor { return prod(in["x"], 1); });
}

TEST_CASE("cumsum(x, 1)") {
  check_op([](const Inputs& in) -> Tensor { return cumsum(in["x"], 1); });
}

TEST_CASE("norm(x)") {
  check_op([](const Inputs& in) -> Tensor { return norm(in["x"]); });
}

TEST_CASE("norm(x, 1, p=1)") {
  check_op([](const Inputs& in) -> Tensor { return norm(in["x"], 1, {.p = 1}); });
}

TEST_CASE("normalize(x, dim=2)") {
  check_op([](const Inputs& in) -> Tensor { return normalize(in["x"], {.dim = 2}); });
}

TEST_CASE("norm(x) + stddev(x + 1, 0)") {
  check_op([](const Inputs& in) -> Tensor { return (norm(in["x"]) + stddev((in["x"] + 1), 0)); });
}

TEST_CASE("prod(x, 0)") {
  check_op([](const Inputs& in) -> Tensor { return prod(in["x"], 0); });
}

TEST_CASE("stack([any(c_x), all(c_x), any(c_none), all(c_none)])") {
  check_op([](const Inputs& in) -> Tensor {
    return stack({any(in["c_x"]), all(in["c_x"]), any(in["c_none"]), all(in["c_none"])});
  });
}

TEST_CASE("all(a, (0, 2), keepdim=True)") {
  check_op([](const Inputs& in) -> Tensor { return all(in["a"], {0, 2}, {.keepdim = true}); });
}

TEST_CASE("var(x) + stddev(x)") {
  check_op([](const Inputs& in) -> Tensor { return (var(in["x"]) + stddev(in["x"])); });
}

TEST_CASE("var(x, 0)") {
  check_op([](const Inputs& in) -> Tensor { return var(in["x"], 0); });
}

TEST_CASE("var(c_x, 0)") {
  check_op([](const Inputs& in) -> Tensor { return var(in["c_x"], 0); });
}

TEST_CASE("norm(x, (0, 2), p=inf, keepdim=True)") {
  check_op([](const Inputs& in) -> Tensor {
    return norm(in["x"], {0, 2}, {.p = kInfinity, .keepdim = true});
  });
}

TEST_CASE("norm(x, (0, 2), p=-inf, keepdim=True)") {
  check_op([](const Inputs& in) -> Tensor {
    return norm(in["x"], {0, 2}, {.p = -kInfinity, .keepdim = true});
  });
}

TEST_CASE("norm(x, (0, 2), p=3, keepdim=True)") {
  check_op([](const Inputs& in) -> Tensor { return norm(in["x"], {0, 2}, {.p = 3, .keepdim = true}); });
}

TEST_CASE("norm(x, (0, 2), p=0.5, keepdim=True)") {
  check_op([](const Inputs& in) -> Tensor { return norm(in["x"], {0, 2}, {.p = 0.5, .keepdim = true}); });
}

TEST_CASE("norm(x, (0, 2), p=-1, keepdim=True)") {
  check_op([](const Inputs& in) -> Tensor { return norm(in["x"], {0, 2}, {.p = -1, .keepdim = true}); });
}

TEST_CASE("norm(c_x, 0, p=0)") {
  check_op([](const Inputs& in) -> Tensor { return norm(in["c_x"], 0, {.p = 0}); });
}

TEST_CASE("normalize(x, p=1) + normalize(x)") {
  check_op([](const Inputs& in) -> Tensor { return (normalize(in["x"], {.p = 1}) + normalize(in["x"])); });
}

TEST_CASE("cosine_similarity(a, b, dim=-1)") {
  check_op([](const Inputs& in) -> Tensor { return cosine_similarity(in["a"], in["b"], {.dim = -1}); });
}

TEST_CASE("prod(x) + prod(x, (0, 2), keepdim=True)") {
  check_op([](const Inputs& in) -> Tensor {
    return (prod(in["x"]) + prod(in["x"], {0, 2}, {.keepdim = true}));
  });
}

TEST_CASE("prod(x, 1) #2") {
  check_op([](const Inputs& in) -> Tensor { return prod(in["x"], 1); });
}

TEST_CASE("prod(c_x, 1)") {
  check_op([](const Inputs& in) -> Tensor { return prod(in["c_x"], 1); });
}

TEST_CASE("cumprod(x, 0)") {
  check_op([](const Inputs& in) -> Tensor { return cumprod(in["x"], 0); });
}

TEST_CASE("cumprod(x, 0) #2") {
  check_op([](const Inputs& in) -> Tensor { return cumprod(in["x"], 0); });
}

TEST_CASE("cumprod(x, 0) + cumsum(x, 0)") {
  check_op([](const Inputs& in) -> Tensor { return (cumprod(in["x"], 0) + cumsum(in["x"], 0)); });
}

TEST_CASE("cumprod(c_x, 0)") {
  check_op([](const Inputs& in) -> Tensor { return cumprod(in["c_x"], 0); });
}

TEST_CASE("cumsum(a, 1) + cumprod(i, 0)") {
  check_op([](const Inputs& in) -> Tensor { return (cumsum(in["a"], 1) + cumprod(in["i"], 0)); });
}

TEST_SUITE_END();

}  // namespace gradus::testing
