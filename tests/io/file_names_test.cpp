#include <gradus/io/io.h>

#include "support/files.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

TEST_CASE("a name that promises another format is refused, and an older file stays") {
  const TemporaryFolder folder;
  for (const char* name : {"a.onnx", "a.PT", "a.pth", "a.pth.tar", "a.pkl", "a.H5", "a.csv", "a.json",
                           "a.png", "a.heic", "a.gguf", "a.npy.gz", "a.safetensors.zip", ".txt"})
    CHECK_ERROR(io::save(ones({1}), folder / name),
                "but would hold safetensors; end the name in .safetensors");
  CHECK(std::filesystem::is_empty(folder.path()));

  const std::string pickle = read_file("tests/io/fixtures/weights.pt");
  write_file(folder / "a.pt", pickle);
  CHECK_ERROR(io::save(ones({1}), folder / "a.pt"), "a.pt' has the name of a PyTorch file");
  CHECK(read_file(folder / "a.pt") == pickle);
}

TEST_CASE("a name that promises nothing gets safetensors") {
  const TemporaryFolder folder;
  std::filesystem::create_directory(folder / "runs.json");
  for (const char* name :
       {"pt", "a.", "a.ckpt", "a.bin", "loss-0.25", "a.pt.safetensors", "runs.json/last"}) {
    io::save(ones({1}), folder / name);
    CHECK(io::load_metadata(folder / name).at("format") == "pt");
  }
}

TEST_CASE("a safetensors file that has another format's name already is read and written as ever") {
  const TemporaryFolder folder;
  io::save(ones({1}), folder / "run");
  std::filesystem::rename(folder / "run", folder / "run.pt");
  io::save(io::load_tensor(folder / "run.pt") + 1, folder / "run.pt");
  CHECK(holds(io::load_tensor(folder / "run.pt"), {2}));
}
