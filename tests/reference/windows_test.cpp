// Written by generate.py from groups/windows.py. Do not edit.
#include "reference/check.h"

namespace gradus::testing {

TEST_SUITE_BEGIN("windows");

TEST_CASE("max_pool2d(x, 2)") {
  check_op([](const Inputs& in) -> Tensor { return max_pool2d(in["x"], 2); });
}

TEST_CASE("max_pool2d(x, 4, stride=1)") {
  check_op([](const Inputs& in) -> Tensor { return max_pool2d(in["x"], 4, {.stride = 1}); });
}

TEST_CASE("max_pool2d(x, 3, stride=2)") {
  check_op([](const Inputs& in) -> Tensor { return max_pool2d(in["x"], 3, {.stride = 2}); });
}

TEST_CASE("max_pool2d(x, 3, stride=1, padding=1)") {
  check_op([](const Inputs& in) -> Tensor { return max_pool2d(in["x"], 3, {.stride = 1, .padding = 1}); });
}

TEST_CASE("max_pool2d(x, 3, stride=1, padding=2)") {
  check_op([](const Inputs& in) -> Tensor { return max_pool2d(in["x"], 3, {.stride = 1, .padding = 2}); });
}

TEST_CASE("max_pool2d(x, 3, stride=2, padding=2)") {
  check_op([](const Inputs& in) -> Tensor { return max_pool2d(in["x"], 3, {.stride = 2, .padding = 2}); });
}

TEST_CASE("max_pool2d(x, (2, 3), stride=(1, 2), padding=(1, 0))") {
  check_op([](const Inputs& in) -> Tensor {
    return max_pool2d(in["x"], {2, 3}, {.stride = {1, 2}, .padding = {1, 0}});
  });
}

TEST_CASE("max_pool2d(x, 3, stride=2, ceil_mode=True)") {
  check_op(
      [](const Inputs& in) -> Tensor { return max_pool2d(in["x"], 3, {.stride = 2, .ceil_mode = true}); });
}

TEST_CASE("min_pool2d(x, 2)") {
  check_op([](const Inputs& in) -> Tensor { return min_pool2d(in["x"], 2); });
}

TEST_CASE("min_pool2d(x, 4, stride=1)") {
  check_op([](const Inputs& in) -> Tensor { return min_pool2d(in["x"], 4, {.stride = 1}); });
}

TEST_CASE("min_pool2d(x, 3, stride=2)") {
  check_op([](const Inputs& in) -> Tensor { return min_pool2d(in["x"], 3, {.stride = 2}); });
}

TEST_CASE("min_pool2d(x, 3, stride=1, padding=1)") {
  check_op([](const Inputs& in) -> Tensor { return min_pool2d(in["x"], 3, {.stride = 1, .padding = 1}); });
}

TEST_CASE("min_pool2d(x, 3, stride=1, padding=2)") {
  check_op([](const Inputs& in) -> Tensor { return min_pool2d(in["x"], 3, {.stride = 1, .padding = 2}); });
}

TEST_CASE("min_pool2d(x, 3, stride=2, padding=2)") {
  check_op([](const Inputs& in) -> Tensor { return min_pool2d(in["x"], 3, {.stride = 2, .padding = 2}); });
}

TEST_CASE("min_pool2d(x, (2, 3), stride=(1, 2), padding=(1, 0))") {
  check_op([](const Inputs& in) -> Tensor {
    return min_pool2d(in["x"], {2, 3}, {.stride = {1, 2}, .padding = {1, 0}});
  });
}

TEST_CASE("min_pool2d(x, 3, stride=2, ceil_mode=True)") {
  check_op(
      [](const Inputs& in) -> Tensor { return min_pool2d(in["x"], 3, {.stride = 2, .ceil_mode = true}); });
}

TEST_CASE("avg_pool2d(x, 2)") {
  check_op([](const Inputs& in) -> Tensor { return avg_pool2d(in["x"], 2); });
}

TEST_CASE("avg_pool2d(x, 4, stride=1)") {
  check_op([](const Inputs& in) -> Tensor { return avg_pool2d(in["x"], 4, {.stride = 1}); });
}

TEST_CASE("avg_pool2d(x, 3, stride=2)") {
  check_op([](const Inputs& in) -> Tensor { return avg_pool2d(in["x"], 3, {.stride = 2}); });
}

TEST_CASE("avg_pool2d(x, 3, stride=1, padding=1)") {
  check_op([](const Inputs& in) -> Tensor { return avg_pool2d(in["x"], 3, {.stride = 1, .padding = 1}); });
}

TEST_CASE("avg_pool2d(x, 3, stride=1, padding=2)") {
  check_op([](const Inputs& in) -> Tensor { return avg_pool2d(in["x"], 3, {.stride = 1, .padding = 2}); });
}

TEST_CASE("avg_pool2d(x, 3, stride=2, padding=2)") {
  check_op([](const Inputs& in) -> Tensor { return avg_pool2d(in["x"], 3, {.stride = 2, .padding = 2}); });
}

TEST_CASE("avg_pool2d(x, (2, 3), stride=(1, 2), padding=(1, 0))") {
  check_op([](const Inputs& in) -> Tensor {
    return avg_pool2d(in["x"], {2, 3}, {.stride = {1, 2}, .padding = {1, 0}});
  });
}

TEST_CASE("avg_pool2d(x, 3, stride=2, ceil_mode=True)") {
  check_op(
      [](const Inputs& in) -> Tensor { return avg_pool2d(in["x"], 3, {.stride = 2, .ceil_mode = true}); });
}

TEST_CASE("max_pool2d(x, 3, stride=2, padding=1)") {
  check_op([](const Inputs& in) -> Tensor { return max_pool2d(in["x"], 3, {.stride = 2, .padding = 1}); });
}

TEST_CASE("min_pool2d(x, 3, stride=2, padding=1)") {
  check_op([](const Inputs& in) -> Tensor { return min_pool2d(in["x"], 3, {.stride = 2, .padding = 1}); });
}

TEST_CASE("avg_pool2d(x, 3, stride=2, padding=1)") {
  check_op([](const Inputs& in) -> Tensor { return avg_pool2d(in["x"], 3, {.stride = 2, .padding = 1}); });
}

TEST_CASE("max_pool2d(x, 3, stride=2, padding=1, ties='first')") {
  check_op([](const Inputs& in) -> Tensor {
    return max_pool2d(in["x"], 3, {.stride = 2, .padding = 1, .ties = Ties::First});
  });
}

TEST_CASE("max_pool2d(x, 3, stride=2, padding=1, ties='all')") {
  check_op([](const Inputs& in) -> Tensor {
    return max_pool2d(in["x"], 3, {.stride = 2, .padding = 1, .ties = Ties::All});
  });
}

TEST_CASE("min_pool2d(x, 3, stride=2, padding=1, ties='first')") {
  check_op([](const Inputs& in) -> Tensor {
    return min_pool2d(in["x"], 3, {.stride = 2, .padding = 1, .ties = Ties::First});
  });
}

TEST_CASE("min_pool2d(x, 3, stride=2, padding=1, ties='all')") {
  check_op([](const Inputs& in) -> Tensor {
    return min_pool2d(in["x"], 3, {.stride = 2, .padding = 1, .ties = Ties::All});
  });
}

TEST_CASE("max_pool2d(x, 2, stride=1, dilation=3)") {
  check_op([](const Inputs& in) -> Tensor { return max_pool2d(in["x"], 2, {.stride = 1, .dilation = 3}); });
}

TEST_CASE("min_pool2d(x, 2, stride=1, dilation=3)") {
  check_op([](const Inputs& in) -> Tensor { return min_pool2d(in["x"], 2, {.stride = 1, .dilation = 3}); });
}

TEST_CASE("avg_pool2d(x, 3, stride=2, padding=1, ceil_mode=True, count_include_pad=False)") {
  check_op([](const Inputs& in) -> Tensor {
    return avg_pool2d(in["x"], 3, {.stride = 2, .padding = 1, .ceil_mode = true, .count_include_pad = false});
  });
}

TEST_CASE("avg_pool2d(x, 1, stride=1, padding=1)") {
  check_op([](const Inputs& in) -> Tensor { return avg_pool2d(in["x"], 1, {.stride = 1, .padding = 1}); });
}

TEST_CASE("adaptive_max_pool2d(x, 1)") {
  check_op([](const Inputs& in) -> Tensor { return adaptive_max_pool2d(in["x"], 1); });
}

TEST_CASE("adaptive_max_pool2d(x, (3, 4))") {
  check_op([](const Inputs& in) -> Tensor { return adaptive_max_pool2d(in["x"], {3, 4}); });
}

TEST_CASE("adaptive_min_pool2d(x, 1)") {
  check_op([](const Inputs& in) -> Tensor { return adaptive_min_pool2d(in["x"], 1); });
}

TEST_CASE("adaptive_min_pool2d(x, (3, 4))") {
  check_op([](const Inputs& in) -> Tensor { return adaptive_min_pool2d(in["x"], {3, 4}); });
}

TEST_CASE("adaptive_avg_pool2d(x, 1)") {
  check_op([](const Inputs& in) -> Tensor { return adaptive_avg_pool2d(in["x"], 1); });
}

TEST_CASE("adaptive_avg_pool2d(x, (3, 4))") {
  check_op([](const Inputs& in) -> Tensor { return adaptive_avg_pool2d(in["x"], {3, 4}); });
}

TEST_CASE("avg_pool2d(x, 3, stride=2, padding=1, divisor_override=5)") {
  check_op([](const Inputs& in) -> Tensor {
    return avg_pool2d(in["x"], 3, {.stride = 2, .padding = 1, .divisor_override = 5});
  });
}

TEST_CASE("avg_pool2d(x, 3, stride=2, padding=1, ceil_mode=True)") {
  check_op([](const Inputs& in) -> Tensor {
    return avg_pool2d(in["x"], 3, {.stride = 2, .padding = 1, .ceil_mode = true});
  });
}

TEST_CASE("max_pool2d(x, 2, stride=3, padding=1, dilation=2, ceil_mode=True)") {
  check_op([](const Inputs& in) -> Tensor {
    return max_pool2d(in["x"], 2, {.stride = 3, .padding = 1, .dilation = 2, .ceil_mode = true});
  });
}

TEST_CASE("max_pool2d(x, (1, 300))") {
  check_op([](const Inputs& in) -> Tensor { return max_pool2d(in["x"], {1, 300}); });
}

TEST_CASE("adaptive_max_pool2d(x, (7, 4))") {
  check_op([](const Inputs& in) -> Tensor { return adaptive_max_pool2d(in["x"], {7, 4}); });
}

TEST_CASE("adaptive_min_pool2d(x, (7, 4))") {
  check_op([](const Inputs& in) -> Tensor { return adaptive_min_pool2d(in["x"], {7, 4}); });
}

TEST_CASE("adaptive_avg_pool2d(x, (7, 4))") {
  check_op([](const Inputs& in) -> Tensor { return adaptive_avg_pool2d(in["x"], {7, 4}); });
}

TEST_CASE("interpolate(x, size=(15, 7), mode='nearest')") {
  check_op([](const Inputs& in) -> Tensor {
    return interpolate(in["x"], {.size = {15, 7}, .mode = Interpolation::Nearest});
  });
}

TEST_CASE("interpolate(x, size=(15, 7), mode='bilinear')") {
  check_op([](const Inputs& in) -> Tensor {
    return interpolate(in["x"], {.size = {15, 7}, .mode = Interpolation::Bilinear});
  });
}

TEST_CASE("max_pool1d(x, 3, stride=2) + avg_pool1d(x, 3, stride=2)") {
  check_op([](const Inputs& in) -> Tensor {
    return (max_pool1d(in["x"], 3, {.stride = 2}) + avg_pool1d(in["x"], 3, {.stride = 2}));
  });
}

TEST_CASE("max_pool1d(x, 2, padding=1, dilation=2, ceil_mode=True)") {
  check_op([](const Inputs& in) -> Tensor {
    return max_pool1d(in["x"], 2, {.padding = 1, .dilation = 2, .ceil_mode = true});
  });
}

TEST_CASE("avg_pool1d(x, 4, padding=1, ceil_mode=True, count_include_pad=False)") {
  check_op([](const Inputs& in) -> Tensor {
    return avg_pool1d(in["x"], 4, {.padding = 1, .ceil_mode = true, .count_include_pad = false});
  });
}

TEST_CASE("adaptive_max_pool1d(x, 4) + adaptive_avg_pool1d(x, 4)") {
  check_op([](const Inputs& in) -> Tensor {
    return (adaptive_max_pool1d(in["x"], 4) + adaptive_avg_pool1d(in["x"], 4));
  });
}

TEST_CASE("interpolate(x, scale_factor=(1.7, 0.6), mode='nearest')") {
  check_op([](const Inputs& in) -> Tensor {
    return interpolate(in["x"], {.scale_factor = {1.7, 0.6}, .mode = Interpolation::Nearest});
  });
}

TEST_CASE("interpolate(x, scale_factor=(1.7, 0.6), mode='nearest-exact')") {
  check_op([](const Inputs& in) -> Tensor {
    return interpolate(in["x"], {.scale_factor = {1.7, 0.6}, .mode = Interpolation::NearestExact});
  });
}

TEST_CASE("interpolate(x, scale_factor=(1.7, 0.6), mode='bilinear')") {
  check_op([](const Inputs& in) -> Tensor {
    return interpolate(in["x"], {.scale_factor = {1.7, 0.6}, .mode = Interpolation::Bilinear});
  });
}

TEST_CASE("interpolate(x, scale_factor=(1.7, 0.6), mode='bicubic')") {
  check_op([](const Inputs& in) -> Tensor {
    return interpolate(in["x"], {.scale_factor = {1.7, 0.6}, .mode = Interpolation::Bicubic});
  });
}

TEST_CASE("interpolate(x, size=(1, 11), mode='bilinear', align_corners=True)") {
  check_op([](const Inputs& in) -> Tensor {
    return interpolate(in["x"], {.size = {1, 11}, .mode = Interpolation::Bilinear, .align_corners = true});
  });
}

TEST_CASE("interpolate(x, size=(1, 11), mode='bicubic', align_corners=True)") {
  check_op([](const Inputs& in) -> Tensor {
    return interpolate(in["x"], {.size = {1, 11}, .mode = Interpolation::Bicubic, .align_corners = true});
  });
}

TEST_CASE("interpolate(x, scale_factor=2, mode='linear')") {
  check_op([](const Inputs& in) -> Tensor {
    return interpolate(in["x"], {.scale_factor = 2, .mode = Interpolation::Linear});
  });
}

TEST_CASE("interpolate(x, size=3, mode='trilinear')") {
  check_op([](const Inputs& in) -> Tensor {
    return interpolate(in["x"], {.size = 3, .mode = Interpolation::Trilinear});
  });
}

TEST_SUITE_END();

}  // namespace gradus::testing
