// Classifies an image with timm's ResNet-18 (Wightman et al., 2021), or fine-tunes it on a folder of images.
//
//   hf download timm/resnet18.a1_in1k model.safetensors --local-dir .
//   pretrained --image cat.jpg
//   pretrained --folder pets --output pets.safetensors
//   pretrained --weights pets.safetensors --image cat.jpg
#include <gradus/core/format.h>

#include <algorithm>

#include "common/command_line.h"
#include "resnet18.h"

using namespace gradus;
using example::ResNet18;

namespace {

struct Settings {
  std::string weights = "model.safetensors";
  std::string image;
  std::string folder;
  std::string output = "fine_tuned.safetensors";
  Device device = Device::best();
  int64_t size = 224;
  int64_t epochs = 5;
  int64_t batch_size = 16;
  double lr = 1e-3;
  uint64_t seed = 1;
};

ResNet18 load_model(const std::string& path) {
  const TensorMap state = io::load(path);
  ResNet18 model(state.contains("fc.bias") ? state.at("fc.bias").numel() : 1000);
  model.load_state_dict(state);
  return model;
}

void classify(const Settings& settings) {
  ResNet18 model = load_model(settings.weights);
  model.to(settings.device);
  model.eval();
  const NoGrad no_grad;
  const Tensor image = example::central_view(settings.size)(io::load_image(settings.image, {.scale = true}));
  const Tensor chances = softmax(model(image.unsqueeze(0).to(settings.device))[0], 0);

  const io::Metadata names = io::load_metadata(settings.weights);
  const auto [best, classes] = topk(chances, std::min<int64_t>(5, chances.numel()));
  for (int64_t i = 0; i < best.numel(); ++i) {
    const std::string key = fmt::format("class {}", classes[i].item<int64_t>());
    fmt::print("{:5.1f}%  {}\n", 100 * best[i].item<double>(), names.contains(key) ? names.at(key) : key);
  }
}

void fine_tune(const Settings& settings) {
  manual_seed(settings.seed);
  const data::ImageFolder images(settings.folder);
  if (images.size() < 5) throw Error("the folder needs at least 5 images, to hold a fifth of them back");
  const auto parts = data::random_split(images, {0.8, 0.2});
  const data::Compose augment{data::RandomResizedCrop(settings.size, {.scale = {0.35, 1}}),
                              data::RandomHorizontalFlip(), example::imagenet_colours()};
  data::DataLoader loader(
      data::transformed(parts[0], augment),
      {.batch_size = settings.batch_size, .shuffle = true, .device = settings.device, .num_workers = 2});
  data::DataLoader validation(
      data::transformed(parts[1], example::central_view(settings.size)),
      {.batch_size = settings.batch_size, .device = settings.device, .num_workers = 2});

  ResNet18 model = load_model(settings.weights);
  model.fc = nn::Linear(512, std::ssize(images.classes));
  model.to(settings.device);
  io::SaveOptions with_names;
  for (size_t i = 0; i < images.classes.size(); ++i)
    with_names.metadata[fmt::format("class {}", i)] = images.classes[i];

  optim::AdamW optimizer(model.parameters(), {.lr = settings.lr});
  train::fit(model, cross_entropy, optimizer, loader,
             {.epochs = settings.epochs, .validation = &validation, .metrics = {train::accuracy()}});
  io::save(model.state_dict(), settings.output, with_names);
  fmt::print("saved the weights to {}\n", settings.output);
}

void run(const Settings& settings) {
  if (settings.image.empty() == settings.folder.empty()) throw Error("give either --image or --folder");
  settings.folder.empty() ? classify(settings) : fine_tune(settings);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return example::run(
      argc, argv, "Classifies an image with a pretrained ResNet-18, or fine-tunes it.",
      {{"--weights", &settings.weights, "The file of timm/resnet18.a1_in1k, or a fine-tuned one"},
       {"--image", &settings.image, "A JPEG or PNG file to classify"},
       {"--folder", &settings.folder, "Images to fine-tune on, in one folder for each class"},
       {"--output", &settings.output, "The file that gets the fine-tuned weights"},
       {"--device", &settings.device, "cpu, cuda or cuda:N"},
       {"--size", &settings.size, "The side of the square that the model sees"},
       {"--epochs", &settings.epochs, "Passes over the training images"},
       {"--batch-size", &settings.batch_size, "Images in each step"},
       {"--lr", &settings.lr, "The learning rate"},
       {"--seed", &settings.seed, "Fixes the split, the new head and the augmentation"}},
      [&] { run(settings); });
}
