// What getting data in costs. docs/data.md and docs/files.md have the figures.
#include <fmt/format.h>
#include <sys/resource.h>

#include <chrono>
#include <filesystem>

#include "models.h"

using namespace gradus;

namespace {

constexpr const char* kUsage =
    R"(loading epoch FOLDER WORKERS      trains convnet on Fashion-MNIST for an epoch
loading augmented FOLDER WORKERS  the same with a random crop, a random flip and normalisation
loading csv FILE LABEL            reads a table
loading weights FILE              reads tensors
)";

double seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

void time_epoch(const data::AnyDataset& dataset, int64_t workers) {
  nn::Sequential model = bench::convnet();
  optim::Adam optimizer(model.parameters());
  data::DataLoader loader(dataset, {.batch_size = 64, .shuffle = true, .num_workers = workers});
  const double start = seconds();
  double training = 0;
  for (const auto& [x, y] : loader) {
    const double step_start = seconds();
    optimizer.zero_grad();
    cross_entropy(model(x), y).backward();
    optimizer.step();
    training += seconds() - step_start;
  }
  const double whole = seconds() - start;
  fmt::print("the epoch took {:.2f} s, {:.2f}% of it in the loader\n", whole, 100 * (1 - training / whole));
}

void time_reading(const std::string& path, const std::function<void()>& read) {
  const double memory = peak_megabytes();
  const double start = seconds();
  read();
  fmt::print("{:.1f} MB took {:.3f} s and {:.1f} MB of memory\n",
             static_cast<double>(std::filesystem::file_size(path)) / 1e6, seconds() - start,
             peak_megabytes() - memory);
}

bool run(const std::vector<std::string>& words) {
  if (words.size() == 3 && words[0] == "epoch") {
    time_epoch(data::mnist(words[1]), std::stoi(words[2]));
  } else if (words.size() == 3 && words[0] == "augmented") {
    const data::Compose augment{data::RandomCrop(28, {.padding = 2}), data::RandomHorizontalFlip(),
                                data::Normalize({0.286}, {0.353})};
    time_epoch(data::transformed(data::mnist(words[1]), augment), std::stoi(words[2]));
  } else if (words.size() == 3 && words[0] == "csv") {
    time_reading(words[1], [&] { data::CsvDataset(words[1], {.label = words[2]}).size(); });
  } else if (words.size() == 2 && words[0] == "weights") {
    time_reading(words[1], [&] { io::load(words[1]); });
  } else {
    return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (run({argv + 1, argv + argc})) return 0;
    std::fputs(kUsage, stderr);
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
  }
  return 1;
}
