#include <gradus/data/data.h>

#include "support/files.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;
namespace fs = std::filesystem;

namespace {

void put(const std::string& path, const std::string& bytes) {
  fs::create_directories(fs::path(path).parent_path());
  write_file(path, bytes);
}

// Its red is 0, its green 0.2 and its blue 1, but for the second pixel of the first row.
std::string cifar_record(const std::string& labels) {
  return labels + '\0' + '\xff' + std::string(1022, '\0') + std::string(1024, 51) + std::string(1024, '\xff');
}

}  // namespace

TEST_CASE("CIFAR's records become images and labels") {
  const TemporaryFolder root;
  for (const char number : {'1', '2', '3', '4', '5'})
    put(root / "cifar-10-batches-bin/data_batch_" + number + ".bin",
        cifar_record({static_cast<char>(number - '0')}));
  put(root / "test.bin", cifar_record("\x01\x63") + cifar_record("\x02\x07"));

  const auto ten = data::cifar10(root.path());
  CHECK(ten.inputs.shape() == Shape{5, 3, 32, 32});
  CHECK(
      is_identical(ten.inputs[4].select(1, 0).narrow(1, 0, 2), tensor({{0.0, 1.0}, {0.2, 0.2}, {1.0, 1.0}})));
  CHECK(is_identical(ten.targets, arange(1, 6)));
  const auto hundred = data::cifar100(root.path(), data::Split::Test);
  CHECK(is_identical(hundred.inputs[1], ten.inputs[0]));
  CHECK(is_identical(hundred.targets, tensor({99, 7})));
}

TEST_CASE("CIFAR says which file is missing or wrong") {
  const TemporaryFolder root;
  CHECK_ERROR(data::cifar10(root.path()), "data_batch_1.bin'; it comes with the dataset's binary version");
  put(root / "test_batch.bin", cifar_record(""));
  CHECK_ERROR(data::cifar10(root.path(), data::Split::Test),
              "test_batch.bin': it is truncated: its 3072 bytes");
  put(root / "test_batch.bin", cifar_record("\x0a"));
  CHECK_ERROR(data::cifar10(root.path(), data::Split::Test), "the label 10, but there are 10 classes");
}
