// Written by generate.py from groups/elementwise.py. Do not edit.
#include "reference/check.h"

namespace gradus::testing {

TEST_SUITE_BEGIN("elementwise");

TEST_CASE("abs(x)") {
  check_op([](const Inputs& in) -> Tensor { return abs(in["x"]); });
}

TEST_CASE("exp(x)") {
  check_op([](const Inputs& in) -> Tensor { return exp(in["x"]); });
}

TEST_CASE("sin(x)") {
  check_op([](const Inputs& in) -> Tensor { return sin(in["x"]); });
}

TEST_CASE("cos(x)") {
  check_op([](const Inputs& in) -> Tensor { return cos(in["x"]); });
}

TEST_CASE("tanh(x)") {
  check_op([](const Inputs& in) -> Tensor { return tanh(in["x"]); });
}

TEST_CASE("sigmoid(x)") {
  check_op([](const Inputs& in) -> Tensor { return sigmoid(in["x"]); });
}

TEST_CASE("relu(x)") {
  check_op([](const Inputs& in) -> Tensor { return relu(in["x"]); });
}

TEST_CASE("square(x)") {
  check_op([](const Inputs& in) -> Tensor { return square(in["x"]); });
}

TEST_CASE("sign(x)") {
  check_op([](const Inputs& in) -> Tensor { return sign(in["x"]); });
}

TEST_CASE("log(x)") {
  check_op([](const Inputs& in) -> Tensor { return log(in["x"]); });
}

TEST_CASE("sqrt(x)") {
  check_op([](const Inputs& in) -> Tensor { return sqrt(in["x"]); });
}

TEST_CASE("rsqrt(x)") {
  check_op([](const Inputs& in) -> Tensor { return rsqrt(in["x"]); });
}

TEST_CASE("reciprocal(x)") {
  check_op([](const Inputs& in) -> Tensor { return reciprocal(in["x"]); });
}

TEST_CASE("a + b") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] + in["b"]); });
}

TEST_CASE("a + b #2") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] + in["b"]); });
}

TEST_CASE("a + b #3") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] + in["b"]); });
}

TEST_CASE("a - b") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] - in["b"]); });
}

TEST_CASE("a - b #2") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] - in["b"]); });
}

TEST_CASE("a - b #3") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] - in["b"]); });
}

TEST_CASE("a * b") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] * in["b"]); });
}

TEST_CASE("a * b #2") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] * in["b"]); });
}

TEST_CASE("a * b #3") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] * in["b"]); });
}

TEST_CASE("a / b") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] / in["b"]); });
}

TEST_CASE("a / b #2") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] / in["b"]); });
}

TEST_CASE("a / b #3") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] / in["b"]); });
}

TEST_CASE("-x") {
  check_op([](const Inputs& in) -> Tensor { return -in["x"]; });
}

TEST_CASE("x * 2") {
  check_op([](const Inputs& in) -> Tensor { return (in["x"] * 2); });
}

TEST_CASE("1.5 - x") {
  check_op([](const Inputs& in) -> Tensor { return (1.5 - in["x"]); });
}

TEST_CASE("2 / x") {
  check_op([](const Inputs& in) -> Tensor { return (2 / in["x"]); });
}

TEST_CASE("x / 3 + 1") {
  check_op([](const Inputs& in) -> Tensor { return ((in["x"] / 3) + 1); });
}

TEST_CASE("x * x * x") {
  check_op([](const Inputs& in) -> Tensor { return ((in["x"] * in["x"]) * in["x"]); });
}

TEST_CASE("pow(x, 2.5)") {
  check_op([](const Inputs& in) -> Tensor { return pow(in["x"], 2.5); });
}

TEST_CASE("maximum(a, b)") {
  check_op([](const Inputs& in) -> Tensor { return maximum(in["a"], in["b"]); });
}

TEST_CASE("minimum(a, b)") {
  check_op([](const Inputs& in) -> Tensor { return minimum(in["a"], in["b"]); });
}

TEST_CASE("pow(a, b)") {
  check_op([](const Inputs& in) -> Tensor { return pow(in["a"], in["b"]); });
}

TEST_CASE("clamp(x, -0.5, 0.7)") {
  check_op([](const Inputs& in) -> Tensor { return clamp(in["x"], -0.5, 0.7); });
}

TEST_CASE("clamp_min(x, 0.1) + clamp_max(x, 0.3)") {
  check_op([](const Inputs& in) -> Tensor { return (clamp_min(in["x"], 0.1) + clamp_max(in["x"], 0.3)); });
}

TEST_CASE("where(a > b, a, b * 2)") {
  check_op([](const Inputs& in) -> Tensor { return where((in["a"] > in["b"]), in["a"], (in["b"] * 2)); });
}

TEST_CASE("eq(a, b)") {
  check_op([](const Inputs& in) -> Tensor { return eq(in["a"], in["b"]); });
}

TEST_CASE("x <= 0.2") {
  check_op([](const Inputs& in) -> Tensor { return (in["x"] <= 0.2); });
}

TEST_CASE("x * keep + n") {
  check_op([](const Inputs& in) -> Tensor { return ((in["x"] * in["keep"]) + in["n"]); });
}

TEST_CASE("a * b - 3") {
  check_op([](const Inputs& in) -> Tensor { return ((in["a"] * in["b"]) - 3); });
}

TEST_CASE("clamp(x, low, high)") {
  check_op([](const Inputs& in) -> Tensor { return clamp(in["x"], in["low"], in["high"]); });
}

TEST_CASE("clamp(x, low, high) #2") {
  check_op([](const Inputs& in) -> Tensor { return clamp(in["x"], in["low"], in["high"]); });
}

TEST_CASE("clamp(x, 0, 1) + clamp_min(x, 0) + clamp_max(x, 1)") {
  check_op([](const Inputs& in) -> Tensor {
    return ((clamp(in["x"], 0, 1) + clamp_min(in["x"], 0)) + clamp_max(in["x"], 1));
  });
}

TEST_CASE("clamp(x, 1, -1)") {
  check_op([](const Inputs& in) -> Tensor { return clamp(in["x"], 1, -1); });
}

TEST_CASE("clamp(c_x, -1, 1)") {
  check_op([](const Inputs& in) -> Tensor { return clamp(in["c_x"], -1, 1); });
}

TEST_CASE("clamp_min(x, bound)") {
  check_op([](const Inputs& in) -> Tensor { return clamp_min(in["x"], in["bound"]); });
}

TEST_CASE("clamp_max(x, bound)") {
  check_op([](const Inputs& in) -> Tensor { return clamp_max(in["x"], in["bound"]); });
}

TEST_CASE("maximum(x, bound)") {
  check_op([](const Inputs& in) -> Tensor { return maximum(in["x"], in["bound"]); });
}

TEST_CASE("minimum(x, bound)") {
  check_op([](const Inputs& in) -> Tensor { return minimum(in["x"], in["bound"]); });
}

TEST_CASE("maximum(c_a, c_b) + minimum(c_b, c_a)") {
  check_op([](const Inputs& in) -> Tensor {
    return (maximum(in["c_a"], in["c_b"]) + minimum(in["c_b"], in["c_a"]));
  });
}

TEST_CASE("where(keep, x, 0.5) + where(keep, -1, x)") {
  check_op([](const Inputs& in) -> Tensor {
    return (where(in["keep"], in["x"], 0.5) + where(in["keep"], -1, in["x"]));
  });
}

TEST_CASE("a < b") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] < in["b"]); });
}

TEST_CASE("a <= b") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] <= in["b"]); });
}

TEST_CASE("a > b") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] > in["b"]); });
}

TEST_CASE("a >= b") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] >= in["b"]); });
}

TEST_CASE("a == b") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] == in["b"]); });
}

TEST_CASE("a != b") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] != in["b"]); });
}

TEST_CASE("c_x != c_x") {
  check_op([](const Inputs& in) -> Tensor { return (in["c_x"] != in["c_x"]); });
}

TEST_CASE("pow(2, x)") {
  check_op([](const Inputs& in) -> Tensor { return pow(2, in["x"]); });
}

TEST_CASE("pow(x, -2)") {
  check_op([](const Inputs& in) -> Tensor { return pow(in["x"], -2); });
}

TEST_CASE("pow(x, -1)") {
  check_op([](const Inputs& in) -> Tensor { return pow(in["x"], -1); });
}

TEST_CASE("pow(x, -0.5)") {
  check_op([](const Inputs& in) -> Tensor { return pow(in["x"], -0.5); });
}

TEST_CASE("pow(x, 0.5)") {
  check_op([](const Inputs& in) -> Tensor { return pow(in["x"], 0.5); });
}

TEST_CASE("pow(x, 1)") {
  check_op([](const Inputs& in) -> Tensor { return pow(in["x"], 1); });
}

TEST_CASE("pow(x, 2)") {
  check_op([](const Inputs& in) -> Tensor { return pow(in["x"], 2); });
}

TEST_CASE("pow(x, 3)") {
  check_op([](const Inputs& in) -> Tensor { return pow(in["x"], 3); });
}

TEST_CASE("pow(x, 4) + pow(x, -3)") {
  check_op([](const Inputs& in) -> Tensor { return (pow(in["x"], 4) + pow(in["x"], -3)); });
}

TEST_CASE("pow(i, 3) + abs(-i) + sign(i - 2) + square(i) + relu(i - 2)") {
  check_op([](const Inputs& in) -> Tensor {
    return ((((pow(in["i"], 3) + abs(-in["i"])) + sign((in["i"] - 2))) + square(in["i"])) +
            relu((in["i"] - 2)));
  });
}

TEST_CASE("a * b #4") {
  check_op([](const Inputs& in) -> Tensor { return (in["a"] * in["b"]); });
}

TEST_CASE("expm1(x)") {
  check_op([](const Inputs& in) -> Tensor { return expm1(in["x"]); });
}

TEST_CASE("erf(x)") {
  check_op([](const Inputs& in) -> Tensor { return erf(in["x"]); });
}

TEST_CASE("tan(x)") {
  check_op([](const Inputs& in) -> Tensor { return tan(in["x"]); });
}

TEST_CASE("atan(x)") {
  check_op([](const Inputs& in) -> Tensor { return atan(in["x"]); });
}

TEST_CASE("floor(x)") {
  check_op([](const Inputs& in) -> Tensor { return floor(in["x"]); });
}

TEST_CASE("ceil(x)") {
  check_op([](const Inputs& in) -> Tensor { return ceil(in["x"]); });
}

TEST_CASE("round(x)") {
  check_op([](const Inputs& in) -> Tensor { return round(in["x"]); });
}

TEST_CASE("log1p(x) + log2(x)") {
  check_op([](const Inputs& in) -> Tensor { return (log1p(in["x"]) + log2(in["x"])); });
}

TEST_CASE("atan2(a, b)") {
  check_op([](const Inputs& in) -> Tensor { return atan2(in["a"], in["b"]); });
}

TEST_CASE("nan_to_num(c_x, nan=2.0, posinf=9.0, neginf=-9.0)") {
  check_op([](const Inputs& in) -> Tensor {
    return nan_to_num(in["c_x"], {.nan = 2.0, .posinf = 9.0, .neginf = -9.0});
  });
}

TEST_CASE("logical_or(logical_and(a, b), logical_not(a))") {
  check_op([](const Inputs& in) -> Tensor {
    return logical_or(logical_and(in["a"], in["b"]), logical_not(in["a"]));
  });
}

TEST_CASE("masked_fill(x, keep, -3.0)") {
  check_op([](const Inputs& in) -> Tensor { return masked_fill(in["x"], in["keep"], -3.0); });
}

TEST_CASE("asin(x) + acos(x) * 2 + log10(x)") {
  check_op(
      [](const Inputs& in) -> Tensor { return ((asin(in["x"]) + (acos(in["x"]) * 2)) + log10(in["x"])); });
}

TEST_CASE("sinh(x) + cosh(x) * 2 + erfc(x) + trunc(x * 3)") {
  check_op([](const Inputs& in) -> Tensor {
    return (((sinh(in["x"]) + (cosh(in["x"]) * 2)) + erfc(in["x"])) + trunc((in["x"] * 3)));
  });
}

TEST_CASE("round(c_x)") {
  check_op([](const Inputs& in) -> Tensor { return round(in["c_x"]); });
}

TEST_CASE("floor(i) + round(i)") {
  check_op([](const Inputs& in) -> Tensor { return (floor(in["i"]) + round(in["i"])); });
}

TEST_CASE("atan2(a, b) #2") {
  check_op([](const Inputs& in) -> Tensor { return atan2(in["a"], in["b"]); });
}

TEST_CASE("remainder(a * 5, b)") {
  check_op([](const Inputs& in) -> Tensor { return remainder((in["a"] * 5), in["b"]); });
}

TEST_CASE("fmod(a * 5, b)") {
  check_op([](const Inputs& in) -> Tensor { return fmod((in["a"] * 5), in["b"]); });
}

TEST_CASE("floor_divide(c_a, c_b)") {
  check_op([](const Inputs& in) -> Tensor { return floor_divide(in["c_a"], in["c_b"]); });
}

TEST_CASE("floor_divide(a, b) * 100 + a % b * 10 + fmod(a, b)") {
  check_op([](const Inputs& in) -> Tensor {
    return (((floor_divide(in["a"], in["b"]) * 100) + ((in["a"] % in["b"]) * 10)) + fmod(in["a"], in["b"]));
  });
}

TEST_CASE("(a & b) | (~a ^ b)") {
  check_op([](const Inputs& in) -> Tensor { return ((in["a"] & in["b"]) | (~in["a"] ^ in["b"])); });
}

TEST_CASE("logical_xor(c_x, i)") {
  check_op([](const Inputs& in) -> Tensor { return logical_xor(in["c_x"], in["i"]); });
}

TEST_CASE("stack([isnan(c_x), isinf(c_x), isfinite(c_x)])") {
  check_op([](const Inputs& in) -> Tensor {
    return stack({isnan(in["c_x"]), isinf(in["c_x"]), isfinite(in["c_x"])});
  });
}

TEST_CASE("isfinite(i) & ~isnan(i)") {
  check_op([](const Inputs& in) -> Tensor { return (isfinite(in["i"]) & ~isnan(in["i"])); });
}

TEST_CASE("isclose(c_a, c_b, rtol=0.1, equal_nan=True)") {
  check_op([](const Inputs& in) -> Tensor {
    return isclose(in["c_a"], in["c_b"], {.rtol = 0.1, .equal_nan = true});
  });
}

TEST_CASE("nan_to_num(x)") {
  check_op([](const Inputs& in) -> Tensor { return nan_to_num(in["x"]); });
}

TEST_CASE("masked_fill(i, keep, 7)") {
  check_op([](const Inputs& in) -> Tensor { return masked_fill(in["i"], in["keep"], 7); });
}

TEST_CASE("softmax(masked_fill(x, triu(c_one, 1) > 0, -inf), 1)") {
  check_op([](const Inputs& in) -> Tensor {
    return softmax(masked_fill(in["x"], (triu(in["c_one"], 1) > 0), -kInfinity), 1);
  });
}

TEST_SUITE_END();

}  // namespace gradus::testing
