// Written by generate.py from groups/convolution.py. Do not edit.
#include "reference/check.h"

namespace gradus::testing {

TEST_SUITE_BEGIN("convolution");

TEST_CASE("conv2d(x, w, b)") {
  check_op([](const Inputs& in) -> Tensor { return conv2d(in["x"], in["w"], in["b"]); });
}

TEST_CASE("conv2d(x, w, b, padding=1)") {
  check_op([](const Inputs& in) -> Tensor { return conv2d(in["x"], in["w"], in["b"], {.padding = 1}); });
}

TEST_CASE("conv2d(x, w, b, stride=2)") {
  check_op([](const Inputs& in) -> Tensor { return conv2d(in["x"], in["w"], in["b"], {.stride = 2}); });
}

TEST_CASE("conv2d(x, w, b, stride=(2, 3), padding=(0, 2))") {
  check_op([](const Inputs& in) -> Tensor {
    return conv2d(in["x"], in["w"], in["b"], {.stride = {2, 3}, .padding = {0, 2}});
  });
}

TEST_CASE("conv2d(x, w, b, padding=4)") {
  check_op([](const Inputs& in) -> Tensor { return conv2d(in["x"], in["w"], in["b"], {.padding = 4}); });
}

TEST_CASE("conv2d(x, w, b, stride=2, padding=2, dilation=(2, 3))") {
  check_op([](const Inputs& in) -> Tensor {
    return conv2d(in["x"], in["w"], in["b"], {.stride = 2, .padding = 2, .dilation = {2, 3}});
  });
}

TEST_CASE("conv2d(x, w, b, padding='same')") {
  check_op([](const Inputs& in) -> Tensor {
    return conv2d(in["x"], in["w"], in["b"], {.padding = Padding::same()});
  });
}

TEST_CASE("conv2d(x, w, b, padding='valid')") {
  check_op([](const Inputs& in) -> Tensor {
    return conv2d(in["x"], in["w"], in["b"], {.padding = Padding::valid()});
  });
}

TEST_CASE("conv2d(x, w, None, padding='same')") {
  check_op([](const Inputs& in) -> Tensor {
    return conv2d(in["x"], in["w"], Tensor{}, {.padding = Padding::same()});
  });
}

TEST_CASE("conv2d(x, w, None, padding=1)") {
  check_op([](const Inputs& in) -> Tensor { return conv2d(in["x"], in["w"], Tensor{}, {.padding = 1}); });
}

TEST_CASE("conv2d(x, w, b, stride=2) #2") {
  check_op([](const Inputs& in) -> Tensor { return conv2d(in["x"], in["w"], in["b"], {.stride = 2}); });
}

TEST_CASE("conv2d(x, w, b, padding=1, groups=2)") {
  check_op([](const Inputs& in) -> Tensor {
    return conv2d(in["x"], in["w"], in["b"], {.padding = 1, .groups = 2});
  });
}

TEST_CASE("conv2d(x, w, None, stride=2, padding=1, groups=24)") {
  check_op([](const Inputs& in) -> Tensor {
    return conv2d(in["x"], in["w"], Tensor{}, {.stride = 2, .padding = 1, .groups = 24});
  });
}

TEST_CASE("conv2d(x, w, None, groups=3)") {
  check_op([](const Inputs& in) -> Tensor { return conv2d(in["x"], in["w"], Tensor{}, {.groups = 3}); });
}

TEST_CASE("conv2d(x, w, b, stride=4, padding=2)") {
  check_op([](const Inputs& in) -> Tensor {
    return conv2d(in["x"], in["w"], in["b"], {.stride = 4, .padding = 2});
  });
}

TEST_CASE("conv2d(x, w)") {
  check_op([](const Inputs& in) -> Tensor { return conv2d(in["x"], in["w"]); });
}

TEST_CASE("conv2d(x, narrow(w, 1, 2, 3))") {
  check_op([](const Inputs& in) -> Tensor { return conv2d(in["x"], narrow(in["w"], 1, 2, 3)); });
}

TEST_CASE("flatten(max_pool2d(relu(conv2d(x, w)), 2), 1)") {
  check_op(
      [](const Inputs& in) -> Tensor { return flatten(max_pool2d(relu(conv2d(in["x"], in["w"])), 2), 1); });
}

TEST_CASE("conv2d(x, w, b, padding='full')") {
  check_op([](const Inputs& in) -> Tensor {
    return conv2d(in["x"], in["w"], in["b"], {.padding = Padding::full()});
  });
}

TEST_CASE("conv2d(x, w, b, stride=2, padding='full', dilation=2)") {
  check_op([](const Inputs& in) -> Tensor {
    return conv2d(in["x"], in["w"], in["b"], {.stride = 2, .padding = Padding::full(), .dilation = 2});
  });
}

TEST_CASE("conv2d(x, w, b, padding='same', dilation=(2, 3))") {
  check_op([](const Inputs& in) -> Tensor {
    return conv2d(in["x"], in["w"], in["b"], {.padding = Padding::same(), .dilation = {2, 3}});
  });
}

TEST_CASE("conv2d(x, w, padding=1)") {
  check_op([](const Inputs& in) -> Tensor { return conv2d(in["x"], in["w"], {.padding = 1}); });
}

TEST_CASE("conv1d(x, w, b, stride=2, padding=3, dilation=2)") {
  check_op([](const Inputs& in) -> Tensor {
    return conv1d(in["x"], in["w"], in["b"], {.stride = 2, .padding = 3, .dilation = 2});
  });
}

TEST_CASE("conv_transpose2d(x, w, b, stride=2, padding=1, output_padding=1, groups=2)") {
  check_op([](const Inputs& in) -> Tensor {
    return conv_transpose2d(in["x"], in["w"], in["b"],
                            {.stride = 2, .padding = 1, .output_padding = 1, .groups = 2});
  });
}

TEST_CASE("conv1d(x, w, None, padding='same', groups=2)") {
  check_op([](const Inputs& in) -> Tensor {
    return conv1d(in["x"], in["w"], Tensor{}, {.padding = Padding::same(), .groups = 2});
  });
}

TEST_CASE("conv_transpose1d(x, w, b, stride=3, padding=2, output_padding=2, dilation=2)") {
  check_op([](const Inputs& in) -> Tensor {
    return conv_transpose1d(in["x"], in["w"], in["b"],
                            {.stride = 3, .padding = 2, .output_padding = 2, .dilation = 2});
  });
}

TEST_CASE("conv_transpose2d(x, w, None, output_padding=(2, 1), dilation=(3, 2))") {
  check_op([](const Inputs& in) -> Tensor {
    return conv_transpose2d(in["x"], in["w"], Tensor{}, {.output_padding = {2, 1}, .dilation = {3, 2}});
  });
}

TEST_CASE("conv_transpose2d(x, w, None, stride=(3, 2), padding=(0, 3))") {
  check_op([](const Inputs& in) -> Tensor {
    return conv_transpose2d(in["x"], in["w"], Tensor{}, {.stride = {3, 2}, .padding = {0, 3}});
  });
}

TEST_SUITE_END();

}  // namespace gradus::testing
