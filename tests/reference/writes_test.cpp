// Written by generate.py from groups/writes.py. Do not edit.
#include "reference/check.h"

namespace gradus::testing {

TEST_SUITE_BEGIN("writes");

TEST_CASE("y = x * 2; y += w; y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 2);
    y += in["w"];
    return y;
  });
}

TEST_CASE("y = x * 2; y -= w; y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 2);
    y -= in["w"];
    return y;
  });
}

TEST_CASE("y = x * 2; y *= w; y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 2);
    y *= in["w"];
    return y;
  });
}

TEST_CASE("y = x * 2; y /= w; y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 2);
    y /= in["w"];
    return y;
  });
}

TEST_CASE("total = zeros_like(c_z); total += sum(x * x); total += sum(x); total") {
  check_op([](const Inputs& in) -> Tensor {
    auto total = zeros_like(in["c_z"]);
    total += sum((in["x"] * in["x"]));
    total += sum(in["x"]);
    return total;
  });
}

TEST_CASE("y = x * 1; alias = y; y += w; alias * 3") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    auto alias = y;
    y += in["w"];
    return (alias * 3);
  });
}

TEST_CASE("y = x * 1; z = y + 1; y *= 3; y * z") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    auto z = (y + 1);
    y *= 3;
    return (y * z);
  });
}

TEST_CASE("y = x + 1; y.relu_(); y * x") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] + 1);
    y.relu_();
    return (y * in["x"]);
  });
}

TEST_CASE("y = x * 1; y.add_(w); y.mul_(w); y.clamp_(-1, 1); y.tanh_(); y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    y.add_(in["w"]);
    y.mul_(in["w"]);
    y.clamp_(-1, 1);
    y.tanh_();
    return y;
  });
}

TEST_CASE("y = x * 1; y.masked_fill_(keep, 2.0); y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    y.masked_fill_(in["keep"], 2.0);
    return y;
  });
}

TEST_CASE("y = zeros_like(x); y[0] = w; y[2] = sin(y[0] * 1); y[-1] = 4.0; y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = zeros_like(in["x"]);
    y[0] = in["w"];
    y[2] = sin((y[0] * 1));
    y[-1] = 4.0;
    return y;
  });
}

TEST_CASE("y = x * 1; y[1].copy_(w); y[3].zero_(); y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    y[1].copy_(in["w"]);
    y[3].zero_();
    return y;
  });
}

TEST_CASE("y = x * 1; y[:, 0] = w; y[1:4, 2::3] += w[0]; y[:, -1] *= w; y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    y[{Range{}, 0}] = in["w"];
    y[{Range{.start = 1, .stop = 4}, Range{.start = 2, .step = 3}}] += in["w"][0];
    y[{Range{}, -1}] *= in["w"];
    return y;
  });
}

TEST_CASE("y = x * 1; y[0][1] = w[0]; y[2][1:3] = w[1:3]; y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    y[0][1] = in["w"][0];
    y[2][Range{.start = 1, .stop = 3}] = in["w"][Range{.start = 1, .stop = 3}];
    return y;
  });
}

TEST_CASE("y = x * 1; row = y[1]; y *= w; row * 1") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    auto row = y[1];
    y *= in["w"];
    return (row * 1);
  });
}

TEST_CASE("y = x * 1; row = y[1]; column = y[:, 2]; row *= w; column += 1; y * sum(row)") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    auto row = y[1];
    auto column = y[{Range{}, 2}];
    row *= in["w"];
    column += 1;
    return (y * sum(row));
  });
}

TEST_CASE("y = x * 1; row = y[1]; row = w * 2; y + row") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    auto row = y[1];
    row = (in["w"] * 2);
    return (y + row);
  });
}

TEST_CASE("y = x * 1; transpose(y, 0, 1)[2] = w; narrow(y, 0, 1, 2).fill_(3); y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    transpose(y, 0, 1)[2] = in["w"];
    narrow(y, 0, 1, 2).fill_(3);
    return y;
  });
}

TEST_CASE("y = x * 1; diagonal(y).add_(w); y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    diagonal(y).add_(in["w"]);
    return y;
  });
}

TEST_CASE("y = x * 1; y[1:] = y[:-1].clone(); y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    y[Range{.start = 1}] = y[Range{.stop = -1}].clone();
    return y;
  });
}

TEST_CASE("y = x * 1; y[keep] = 0.0; y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    y[in["keep"]] = 0.0;
    return y;
  });
}

TEST_CASE("y = x * 1; y[y < 0] *= w; y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    y[(y < 0)] *= in["w"];
    return y;
  });
}

TEST_CASE("y = x * 1; y[i] = w; y[i] += 1; y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    y[in["i"]] = in["w"];
    y[in["i"]] += 1;
    return y;
  });
}

TEST_CASE("y = x * 1; y[i, j] -= w; y[1:3, j] = w; y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    y[{in["i"], in["j"]}] -= in["w"];
    y[{Range{.start = 1, .stop = 3}, in["j"]}] = in["w"];
    return y;
  });
}

TEST_CASE("y = x * 1; picked = y[i]; picked += 5; y * sum(picked)") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    auto picked = y[in["i"]];
    picked += 5;
    return (y * sum(picked));
  });
}

TEST_CASE("y = x * 1; y[argmax(w)].zero_(); y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    y[argmax(in["w"])].zero_();
    return y;
  });
}

TEST_CASE("y = x * 1; y.index_add_(0, i, w); y.index_copy_(0, j, w[:2]); y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    y.index_add_(0, in["i"], in["w"]);
    y.index_copy_(0, in["j"], in["w"][Range{.stop = 2}]);
    return y;
  });
}

TEST_CASE("y = x * 1; y.scatter_add_(1, i, w); y") {
  check_op([](const Inputs& in) -> Tensor {
    auto y = (in["x"] * 1);
    y.scatter_add_(1, in["i"], in["w"]);
    return y;
  });
}

TEST_SUITE_END();

}  // namespace gradus::testing
