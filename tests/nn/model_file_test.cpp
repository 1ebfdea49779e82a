#include <gradus/io/io.h>
#include <gradus/nn/nn.h>

#include "support/state.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::nn;
using namespace gradus::testing;

namespace {

constexpr const char* kFixture = "tests/nn/model_v1.safetensors";

// From tokens [2, 6]. No option is at its default, and each that can change the output does.
Sequential every_layer() {
  const TransformerEncoderLayer block(4, 2,
                                      {.dim_feedforward = 3,
                                       .dropout = 0.2,
                                       .activation = Activation::Gelu,
                                       .layer_norm_eps = 0.1,
                                       .batch_first = true,
                                       .norm_first = true,
                                       .bias = false});
  const Sequential sequences(
      Embedding(5, 4, {.padding_idx = 1}), block, TransformerEncoder(block, 2, {.norm = LayerNorm(4)}),
      LayerNorm({6, 4}, {.eps = 0.2, .bias = false}), RMSNorm(4, {.eps = 0.3, .elementwise_affine = false}),
      Permute({0, 2, 1}), Conv1d(4, 2, 2, {.padding = Padding::same(), .dilation = 2, .groups = 2}),
      ConvTranspose1d(2, 4, 2, {.stride = 3, .padding = 1, .output_padding = 2, .groups = 2, .dilation = 2}),
      BatchNorm1d(4, {.eps = 0.1, .momentum = std::nullopt}), Dropout(0.1),
      MaxPool1d(2, {.stride = 1, .padding = 1, .dilation = 2}),
      AvgPool1d(2, {.padding = 1, .ceil_mode = true, .count_include_pad = false}), AdaptiveMaxPool1d(9),
      AdaptiveAvgPool1d(12), Unflatten(2, {3, -1}));
  const Sequential images(
      ZeroPad2d({1, 0, 0, 2}), ReflectionPad2d(1), ReplicationPad2d(1),
      Residual(Conv2d(4, 2, {1, 2}, {.padding = Padding::full(), .groups = 2, .bias = false}),
               Conv2d(4, 2, {3, 2}, {.padding = 1})),
      ConvTranspose2d(2, 2, 2, {.stride = {1, 2}, .padding = 1, .output_padding = {0, 1}, .dilation = 2}),
      BatchNorm2d(2, {.affine = false, .track_running_stats = false}), GroupNorm(1, 2, {.eps = 0.5}),
      Dropout2d(0.2), MaxPool2d(2, {.stride = 1, .dilation = {1, 2}, .ties = Ties::All}),
      MinPool2d({1, 2}, {.ceil_mode = true}),
      AvgPool2d(2, {.stride = 1, .padding = 1, .divisor_override = 3}),
      Upsample({.scale_factor = {1, 1.5}, .mode = Interpolation::Bicubic, .align_corners = true}),
      Upsample({.size = {7, 8}}), AdaptiveMaxPool2d(6), AdaptiveMinPool2d({5, 4}), AdaptiveAvgPool2d(2),
      PReLU(2), Flatten(1, 2), Reshape({-1, 8}));
  Sequential net(sequences, images, GLU(1), Linear(4, 3, {.bias = false}), Identity());
  const auto add = [&](auto... layers) { (net.append(Residual(layers)), ...); };
  add(LeakyReLU({.negative_slope = 0.3}), ELU({.alpha = 0.5}), GELU({.approximate = Approximate::Tanh}),
      Softplus({.beta = 2, .threshold = kInf}), Hardtanh({.min_val = -kInf, .max_val = 0.1}), Softmax(0),
      LogSoftmax(1), LogSigmoid(), Tanh(), Sigmoid(), ReLU(), ReLU6(), SELU(), SiLU(), Mish(), Hardsigmoid(),
      Hardswish());
  return net;
}

Tensor output_of(Sequential model) {
  manual_seed(1);
  model.to(device());
  return model(integers({{0, 1, 2, 3, 4, 0}, {4, 4, 2, 1, 3, 3}}));
}

std::string description_of(const std::string& path) { return io::load_metadata(path).at("gradus.model"); }

// Loads a small model whose description has had `from` replaced by `to`.
Sequential load_edited(const std::string& from, const std::string& to) {
  const TemporaryFolder folder;
  const std::string path = folder / "edited.safetensors";
  save_model({Linear(2, 3), Residual(GELU())}, path);
  std::string text = description_of(path);
  io::save(io::load(path), path,
           {.metadata = {{"gradus.model", text.replace(text.find(from), from.size(), to)}}});
  return load_model(path);
}

}  // namespace

TEST_CASE("every built-in layer is rebuilt from its file alone") {
  const TemporaryFolder folder;
  const Sequential model = every_layer();
  save_model(model, folder / "model.safetensors");
  const Sequential loaded = load_model(folder / "model.safetensors");
  CHECK(is_identical(output_of(loaded), output_of(model)));
  check_same_state(loaded.state_dict(), model.state_dict());
  save_model(loaded, folder / "again.safetensors");
  CHECK(description_of(folder / "again.safetensors") == description_of(folder / "model.safetensors"));
}

TEST_CASE("a file of version 1 gives the model that was saved in it") {
  Sequential expected = every_layer();
  expected.load_state_dict(io::load(kFixture));
  CHECK(is_identical(output_of(load_model(kFixture)), output_of(expected)));
}

TEST_CASE("dtypes, modes, and tied, frozen and lazy weights survive") {
  const TemporaryFolder folder;
  const BatchNorm1d twice(3);
  Sequential model(Embedding(4, 3), twice, LazyLinear(3), twice, Linear(3, 4));
  model.at<Linear>(4).weight = model.at<Embedding>(0).weight;
  model.to(DType::Float64);
  model.to(device());
  CHECK_ERROR(save_model(model, folder / "model"), "the lazy '2.weight' has no size yet");
  model(integers({0, 1, 3}));
  model[2].requires_grad_(false);
  model[1].eval();
  save_model(model, folder / "model");

  const Sequential loaded = load_model(folder / "model");
  check_same_state(loaded.state_dict(), model.state_dict());
  CHECK(names_of(loaded.named_parameters()) == "0.weight 1.weight 1.bias 2.weight 2.bias 4.bias");
  CHECK(loaded.at<BatchNorm>(1).running_var.is_same(loaded.at<BatchNorm>(3).running_var));
  for (const auto& [name, parameter] : loaded.named_parameters())
    CHECK(parameter.requires_grad() != name.starts_with("2."));
  CHECK((loaded.is_training() && loaded[2].is_training() && !loaded[3].is_training()));
}

TEST_CASE("a convolution is saved with the bias that it has, not the one that it was made with") {
  const TemporaryFolder folder;
  const Sequential model(Conv2d(1, 1, 1), Conv1d(1, 1, 1, {.bias = false}));
  model.at<Conv2d>(0).bias = {};
  model.at<Conv1d>(1).bias = ones({1});
  save_model(model, folder / "model");
  check_same_state(load_model(folder / "model").state_dict(), model.state_dict());
}

TEST_CASE("a layer that cannot be saved is named by its path, and no file is written") {
  struct Mine : Linear {
    using Linear::Linear;
  };
  const TemporaryFolder folder;
  const Sequential inner(ReLU(), Lambda([](const Tensor& x) { return x; }));
  CHECK_ERROR(save_model({ReLU(), Residual(inner)}, folder / "model"), "layer 1.body.1: a Lambda has no");
  CHECK_ERROR(save_model({ReLU(), Mine(1, 1)}, folder / "model"), "layer 1: a Mine has no configuration");
  const Sequential hooked(ReLU(), Linear(1, 1));
  hooked[0].register_forward_hook([](Layer&, const Tensor&, const Tensor&) {});
  ForwardHookHandle doubling =
      hooked[1].register_forward_pre_hook([](Layer&, const Tensor& x) { return 2 * x; });
  CHECK_ERROR(save_model(hooked, folder / "model"), "layer 1 has a hook that returns a tensor");
  CHECK(std::filesystem::is_empty(folder.path()));
  doubling.remove();
  CHECK_NOTHROW(save_model(hooked, folder / "model"));
}

TEST_CASE("a description that is damaged, newer or untrue is refused with its cause") {
  CHECK(load_edited(R"("bias":true,)", "").parameters().size() == 2);  // an absent option has its default
  const TemporaryFolder folder;
  io::save(Linear(1, 1).state_dict(), folder / "weights");
  CHECK_ERROR(load_model(folder / "weights"), "holds only tensors");
  CHECK_ERROR(load_edited("{", "["), "edited.safetensors': the description of the model is damaged");
  CHECK_ERROR(load_edited(R"("version":1)", R"("version":2)"), "it has format version 2");
  CHECK_ERROR(load_edited("GELU", "Swish"), "layer 1.body: this version of Gradus has no layer 'Swish'");
  CHECK_ERROR(load_edited("bias", "gain"), "layer 0: in this version of Gradus, Linear has no option 'gain'");
  CHECK_ERROR(load_edited("true", "1"), "layer 0: 'bias' should hold true or false");
  CHECK_ERROR(load_edited("none", "erf"), "'approximate' cannot be 'erf'");
  CHECK_ERROR(load_edited(R"("in_features":2,)", ""), "'in_features' is missing");
  CHECK_ERROR(load_edited(":2,", ":-2,"), "layer 0: Linear: cannot go from -2 to 3");
  CHECK_ERROR(load_edited(":2,", ":5,"), "'0.weight' has the shape [3, 2], not [3, 5]");
  CHECK_ERROR(load_edited(":2,", ":900000000,"), "ask for 2700000000 weights");
  CHECK_ERROR(load_edited(R"("tied":{)", R"("tied":{"0.bias":"0.weight")"), "cannot be tied");

  std::string deep = "null";
  for (int depth = 0; depth < 100; ++depth) deep = R"({"type":"Residual","body":)" + deep + "}";
  CHECK_ERROR(load_edited("null", deep), "nest at most 64 deep");
}
