// Written by generate.py from groups/modules.py. Do not edit.
#include "reference/check_training.h"

namespace gradus::testing {

TEST_SUITE_BEGIN("modules");

TEST_CASE("nn.Linear(7, 3)") {
  for_each_variant([](const Case& c) {
    auto m = nn::Linear(7, 3);
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE("nn.Linear(7, 3, bias=False)") {
  for_each_variant([](const Case& c) {
    auto m = nn::Linear(7, 3, {.bias = false});
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE("nn.Conv2d(3, 6, (3, 2), stride=2, padding=1, groups=3, bias=False)") {
  for_each_variant([](const Case& c) {
    auto m = nn::Conv2d(3, 6, {3, 2}, {.stride = 2, .padding = 1, .groups = 3, .bias = false});
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE("nn.MaxPool2d(3, stride=2, padding=1)") {
  for_each_variant([](const Case& c) {
    auto m = nn::MaxPool2d(3, {.stride = 2, .padding = 1});
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE("nn.MinPool2d(3, stride=2, padding=1)") {
  for_each_variant([](const Case& c) {
    auto m = nn::MinPool2d(3, {.stride = 2, .padding = 1});
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE("nn.AvgPool2d(3, stride=2, padding=1)") {
  for_each_variant([](const Case& c) {
    auto m = nn::AvgPool2d(3, {.stride = 2, .padding = 1});
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE("nn.BatchNorm2d(3, momentum=0.3)") {
  for_each_variant([](const Case& c) {
    auto m = nn::BatchNorm2d(3, {.momentum = 0.3});
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE("nn.BatchNorm1d(19, affine=False)") {
  for_each_variant([](const Case& c) {
    auto m = nn::BatchNorm1d(19, {.affine = false});
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE(
    "nn.Sequential(nn.ZeroPad2d(1), nn.Conv2d(3, 4, 3), nn.Tanh(), nn.Sequential(nn.BatchNorm2d(4), "
    "nn.ReLU()), nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Linear(16, 5), nn.Sigmoid(), nn.LogSoftmax(1))") {
  for_each_variant([](const Case& c) {
    auto m = nn::Sequential(nn::ZeroPad2d(1), nn::Conv2d(3, 4, 3), nn::Tanh(),
                            nn::Sequential(nn::BatchNorm2d(4), nn::ReLU()), nn::AdaptiveAvgPool2d(2),
                            nn::Flatten(), nn::Linear(16, 5), nn::Sigmoid(), nn::LogSoftmax(1));
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE("nn.Embedding(7, 5, padding_idx=0)") {
  for_each_variant([](const Case& c) {
    auto m = nn::Embedding(7, 5, {.padding_idx = 0});
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE("nn.Sequential(nn.LayerNorm(8), nn.GELU(), nn.RMSNorm(8, eps=1e-06), nn.SiLU(), nn.PReLU())") {
  for_each_variant([](const Case& c) {
    auto m =
        nn::Sequential(nn::LayerNorm(8), nn::GELU(), nn::RMSNorm(8, {.eps = 1e-06}), nn::SiLU(), nn::PReLU());
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE("nn.Sequential(nn.ConvTranspose2d(3, 4, 2, stride=2), nn.GroupNorm(2, 4), nn.LeakyReLU())") {
  for_each_variant([](const Case& c) {
    auto m =
        nn::Sequential(nn::ConvTranspose2d(3, 4, 2, {.stride = 2}), nn::GroupNorm(2, 4), nn::LeakyReLU());
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE("nn.Conv1d(6, 4, 3, padding='same')") {
  for_each_variant([](const Case& c) {
    auto m = nn::Conv1d(6, 4, 3, {.padding = Padding::same()});
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE("nn.Conv1d(6, 4, 2, stride=2, padding=1, dilation=3, groups=2, bias=False)") {
  for_each_variant([](const Case& c) {
    auto m = nn::Conv1d(6, 4, 2, {.stride = 2, .padding = 1, .dilation = 3, .groups = 2, .bias = false});
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE("nn.ConvTranspose1d(6, 4, 3, stride=3, padding=1, output_padding=2, groups=2, dilation=4)") {
  for_each_variant([](const Case& c) {
    auto m = nn::ConvTranspose1d(
        6, 4, 3, {.stride = 3, .padding = 1, .output_padding = 2, .groups = 2, .dilation = 4});
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE(
    "nn.ConvTranspose2d(3, 6, (2, 3), stride=2, padding=(0, 1), output_padding=(1, 0), groups=3, bias=False, "
    "dilation=(1, 2))") {
  for_each_variant([](const Case& c) {
    auto m = nn::ConvTranspose2d(3, 6, {2, 3},
                                 {.stride = 2,
                                  .padding = {0, 1},
                                  .output_padding = {1, 0},
                                  .groups = 3,
                                  .bias = false,
                                  .dilation = {1, 2}});
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE("nn.Sequential(nn.GroupNorm(3, 3, eps=0.1, affine=False), nn.PReLU(3, init=0.5))") {
  for_each_variant([](const Case& c) {
    auto m = nn::Sequential(nn::GroupNorm(3, 3, {.eps = 0.1, .affine = false}), nn::PReLU(3, {.init = 0.5}));
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE(
    "nn.Sequential(nn.MaxPool1d(3, stride=1, padding=1), nn.AvgPool1d(3, stride=2, ceil_mode=True), "
    "nn.AdaptiveAvgPool1d(3), nn.AdaptiveMaxPool1d(2))") {
  for_each_variant([](const Case& c) {
    auto m = nn::Sequential(nn::MaxPool1d(3, {.stride = 1, .padding = 1}),
                            nn::AvgPool1d(3, {.stride = 2, .ceil_mode = true}), nn::AdaptiveAvgPool1d(3),
                            nn::AdaptiveMaxPool1d(2));
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE(
    "nn.Sequential(nn.ReflectionPad2d((1, 2, 0, 1)), nn.ReplicationPad2d(1), nn.Unflatten(2, (-1, 2)), "
    "nn.Identity())") {
  for_each_variant([](const Case& c) {
    auto m = nn::Sequential(nn::ReflectionPad2d({1, 2, 0, 1}), nn::ReplicationPad2d(1),
                            nn::Unflatten(2, {-1, 2}), nn::Identity());
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_CASE("nn.Upsample(scale_factor=1.5, mode='bilinear')") {
  for_each_variant([](const Case& c) {
    auto m = nn::Upsample({.scale_factor = 1.5, .mode = Interpolation::Bilinear});
    check_module(c, m, [&](const Inputs& in) -> Tensor { return m(in["x"]); });
  });
}

TEST_SUITE_END();

}  // namespace gradus::testing
