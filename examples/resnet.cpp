// Trains a small residual net (He et al., 2016) on Fashion-MNIST (Xiao, Rasul and Vollgraf, 2017).
#include <gradus/core/format.h>
#include <gradus/gradus.h>

#include "common/command_line.h"
#include "common/files.h"

using namespace gradus;

namespace {

struct Settings {
  std::string data = "/usr/share/datasets/fashion-mnist";
  std::string output = "resnet.safetensors";
  Device device = Device::best();
  int64_t epochs = 4;
  int64_t width = 32;
  int64_t batch_size = 64;
  double lr = 4e-3;
  uint64_t seed = 1;
};

nn::Sequential conv_norm(int64_t in, int64_t out, int64_t kernel, int64_t stride = 1) {
  return {nn::Conv2d(in, out, kernel, {.stride = stride, .padding = kernel / 2, .bias = false}),
          nn::BatchNorm2d(out)};
}

nn::Sequential block(int64_t in, int64_t out, int64_t stride) {
  const nn::Sequential body(conv_norm(in, out, 3, stride), nn::ReLU(), conv_norm(out, out, 3));
  const bool keeps_shape = in == out && stride == 1;
  return {keeps_shape ? nn::Residual(body) : nn::Residual(body, conv_norm(in, out, 1, stride)), nn::ReLU()};
}

// The head sees the whole 7 x 7 map and not its average, since every garment is centred alike.
nn::Sequential resnet(int64_t width) {
  const nn::Sequential stem(nn::Conv2d(1, width, 3, {.padding = 1, .bias = false}), nn::MaxPool2d(2),
                            nn::BatchNorm2d(width), nn::ReLU());
  return {stem, block(width, width, 1), block(width, 2 * width, 2), nn::Flatten(),
          nn::Linear(2 * width * 7 * 7, 10)};
}

Tensor smoothed_loss(const Tensor& logits, const Tensor& labels) {
  return cross_entropy(logits, labels, {.label_smoothing = 0.1});
}

void run(const Settings& settings) {
  example::check_writable(settings.output);
  manual_seed(settings.seed);
  nn::Sequential net = resnet(settings.width);
  net.to(settings.device);

  data::DataLoader loader(data::mnist(settings.data, data::Split::Train),
                          {.batch_size = settings.batch_size, .shuffle = true, .device = settings.device});
  data::DataLoader test_loader(data::mnist(settings.data, data::Split::Test),
                               {.batch_size = 100, .device = settings.device});
  optim::AdamW optimizer(net.parameters(), {.weight_decay = 0.1});
  optim::OneCycleLR schedule(optimizer, settings.lr,
                             {.epochs = settings.epochs,
                              .steps_per_epoch = loader.size(),
                              .pct_start = 0.15,
                              .anneal_strategy = optim::AnnealStrategy::Linear});
  train::fit(net, smoothed_loss, optimizer, loader,
             {.epochs = settings.epochs,
              .validation = &test_loader,
              .metrics = {train::accuracy()},
              .schedule = schedule});

  net.eval();
  nn::save_model(net, settings.output);
  fmt::print("saved the model to {}, which nn::load_model reads\n", settings.output);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return example::run(
      argc, argv, "Trains a small ResNet on Fashion-MNIST. The val_ figures are the test set's.",
      {{"--data", &settings.data, "The folder with the four IDX files"},
       {"--output", &settings.output, "The file that gets the trained model"},
       {"--device", &settings.device, "cpu, cuda or cuda:N"},
       {"--epochs", &settings.epochs, "Passes over the training set"},
       {"--width", &settings.width, "Channels in the first block; the second has twice as many"},
       {"--batch-size", &settings.batch_size, "Images in each step"},
       {"--lr", &settings.lr, "The peak learning rate"},
       {"--seed", &settings.seed, "Fixes the first weights and the shuffling"}},
      [&] { run(settings); });
}
