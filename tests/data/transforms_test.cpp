#include <gradus/data/data.h>
#include <gradus/io/io.h>

#include <set>

#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

TEST_CASE("transforms give torchvision's results, for one image or several") {
  const TensorMap expected = io::load("tests/data/transforms.safetensors");
  const Tensor image = expected.at("image").to(device());
  std::map<std::string, data::Transform> transforms{{"normalize", data::Normalize({0.5, 0.25}, {2, 0.1})},
                                                    {"crop 6x10", data::CenterCrop({6, 10})},
                                                    {"crop 14x3", data::CenterCrop({14, 3})}};
  for (const auto& [name, mode] : std::map<std::string, Interpolation>{{"nearest", Interpolation::Nearest},
                                                                       {"bilinear", Interpolation::Bilinear},
                                                                       {"bicubic", Interpolation::Bicubic}}) {
    transforms[name + " 4"] = data::Resize(4, {.interpolation = mode});
    transforms[name + " 19x3"] = data::Resize({19, 3}, {.interpolation = mode});
  }
  for (const auto& entry : transforms) {
    INFO(entry.first);
    CHECK(is_close(entry.second(image), expected.at(entry.first)));
    CHECK(is_close(entry.second(stack({image * 0, image}))[1], expected.at(entry.first)));
  }
  const data::Resize resize({13, 15}, {.interpolation = Interpolation::Bicubic});
  CHECK(is_identical(resize((image * 255).to(DType::UInt8)), expected.at("uint8")));
}

TEST_CASE("a random crop reaches every place, the padding included") {
  manual_seed(1);
  const data::RandomCrop crop(1, {.padding = {0, 1}, .fill = 9});
  std::set<int> seen;
  for (int i = 0; i < 100; ++i) seen.insert(crop(counting({1, 2, 3})).item<int>());
  CHECK(seen == std::set{0, 1, 2, 3, 4, 5, 9});
}

TEST_CASE("a flip happens with its probability") {
  manual_seed(1);
  const Tensor image = counting({1, 2, 2});
  CHECK(holds(data::RandomHorizontalFlip(1)(image), {{{1, 0}, {3, 2}}}));
  CHECK(holds(data::RandomVerticalFlip(1)(image), {{{2, 3}, {0, 1}}}));
  int flips = 0;
  for (int i = 0; i < 400; ++i) flips += data::RandomHorizontalFlip(0.25)(image)[0][0][0].item<int>();
  CHECK(std::abs(flips - 100) < 30);
}

TEST_CASE("a random resized crop keeps to its ranges") {
  manual_seed(1);
  const Tensor image = counting({1, 20, 20});
  const data::RandomResizedCrop crop(20, {.scale = {0.25, 0.5}, .interpolation = Interpolation::Nearest});
  std::set<int> areas;
  for (int i = 0; i < 30; ++i) {
    const Tensor part = crop(image);
    const int span = (part.max() - part.min()).item<int>();
    areas.insert((span / 20 + 1) * (span % 20 + 1));
  }
  CHECK(areas.size() > 10);
  CHECK(*areas.begin() >= 90);  // each side is rounded
  CHECK(*areas.rbegin() <= 215);
  // No square has the whole area of a strip, so the largest one in its middle is taken.
  CHECK(holds(data::RandomResizedCrop(1, {.scale = {1, 1}, .ratio = {1, 1}})(counting({1, 1, 9})), {{{4}}}));
}

TEST_CASE("resizing keeps the values of an image of more than 8 bits") {
  const Tensor image = numbers({{{40000, 40002}}, {{16777217, 16777217}}}, DType::Int32);
  CHECK(is_identical(data::Resize({1, 1})(image), numbers({{{40001}}, {{16777217}}}, DType::Int32)));
  CHECK(is_identical(data::Resize({1, 4}, {.interpolation = Interpolation::Nearest})(image).slice(2, 0, 4, 2),
                     image));
}

TEST_CASE("transforms refuse what is not an image, and name the example") {
  const Tensor image = counting({1, 2, 2});
  CHECK_ERROR(data::Resize(2)(counting({2, 2})), "Resize: the input [2, 2] is not an image");
  CHECK_ERROR(data::Resize(0), "the size (0, 0)");
  CHECK_ERROR(data::Normalize({0, 0}, {1, 1})(image), "has 1 channels, but there are 2 means");
  CHECK_ERROR(data::Normalize({0}, {1})(image.to(DType::UInt8)), "the image is uint8");
  CHECK_ERROR(data::Normalize({0}, {0}), "the deviation 0");
  CHECK_ERROR(data::RandomHorizontalFlip(2), "the probability 2");
  CHECK_ERROR(data::transformed({stack({image, image}), {}}, data::RandomCrop(3)).get(1),
              "in example 1: RandomCrop: the image [1, 2, 2]");
}
