#include <gradus/data/data.h>

#include "support/files.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

using Names = std::vector<std::string>;

std::string fixture(const std::string& name) { return read_file("tests/io/fixtures/" + name); }

void put(const std::string& path, const std::string& bytes = fixture("rgb.png")) {
  fs::create_directories(fs::path(path).parent_path());
  write_file(path, bytes);
}

Tensor targets_of(const data::ImageFolder& images) { return images.batch(arange(images.size())).targets; }

}  // namespace

TEST_CASE("an image folder lists its classes and files in order, and passes over clutter") {
  const TemporaryFolder root;
  for (const char* name : {"dog/b.JPG", "dog/a.png", "cat/old/c.jpeg", "cat/._c.jpg",
                           ".ipynb_checkpoints/a.png", "cat/@eaDir/c.jpg", "__MACOSX/cat/c.jpg"})
    put(root / name);
  for (const char* name : {"cat/Thumbs.db", "cat/.DS_Store", ".vscode/settings.json", "README"})
    put(root / name, "");
  put(root / "cat/notes.txt", "BMW drivers and their cats");
  put(root / "cat/pens.txt", "P1 2 cats");
  put(root / "cat/boxes.pkl", fixture("weights.pkl"));
  fs::create_directory_symlink("..", root / "cat/old/back");

  const data::ImageFolder images(root.path());
  CHECK(images.classes == Names{"cat", "dog"});
  REQUIRE(images.size() == 3);
  CHECK(images.path(2) == root / "dog/b.JPG");
  const auto [x, y] = images.batch(arange(3));
  CHECK(is_identical(x[1], io::load_image(images.path(1)) / 255));
  CHECK(is_identical(y, tensor({0, 1, 1})));
  CHECK(data::ImageFolder(root.path(), {.mode = io::ImageMode::Gray}).get(0).input.shape() ==
        Shape{1, 12, 20});
}

TEST_CASE("an image folder finds images of every format under any name") {
  const TemporaryFolder root;
  const TemporaryFolder elsewhere;
  for (const std::string name :
       {"baseline.jpg", "rgb.png", "lossy.webp", "lzw.tif", "rgb.bmp", "animated.gif", "rgb.ppm"}) {
    put(root / ("cat/" + name), fixture(name));
    put(root / ("cat/" + name + "?size=large"), fixture(name));
  }
  for (const char* name : {"cat/no ending", "cat/.5.png", "cat/.more/a.PNG", "cat/misnamed.heic"})
    put(root / name);
  put(elsewhere / "a.png");
  fs::create_symlink(elsewhere / "a.png", root / "cat/link");
  fs::create_directory_symlink(elsewhere.path(), root / "dog");
  CHECK(data::ImageFolder(root.path()).batch(arange(20)).inputs.shape() == Shape{20, 3, 12, 20});
}

TEST_CASE("an image folder scales each depth by its own white") {
  const TemporaryFolder root;
  put(root / "a/1.pgm", "P2 2 1 255 51 255");
  put(root / "a/2.pgm", "P2 2 1 1000 200 1000");
  put(root / "a/3.pgm", "P2 2 1 65535 13107 65535");
  CHECK(is_close(data::ImageFolder(root.path()).batch(arange(3)).inputs,
                 tensor({0.2, 1.0}).expand({3, 3, 1, 2})));
}

TEST_CASE("a folder is its class in any encoding, and a given class in any case") {
  const TemporaryFolder root;
  for (const char* name : {"A\u0308pfel/1.png", "\u00c4pfel/1.png", "Birne/1.png", "birne/1.png"})
    put(root / name);
  const data::ImageFolder images(root.path());
  CHECK(images.classes == Names{"Birne", "birne", "\u00c4pfel"});
  CHECK(holds(targets_of(images), {0, 1, 2, 2}));
  CHECK(holds(targets_of(data::ImageFolder(root.path(), {.classes = {"\u00e4pfel", "absent", "BIRNE"}})),
              {0, 0, 2, 2}));
  CHECK_ERROR(data::ImageFolder(root.path(), {.classes = {"\u00c4pfel", "BIRNE", "bIRNE"}}),
              "list 'Birne' in `classes`");
}

TEST_CASE("an image folder leaves out an image only if it is told to") {
  for (const char* name : {"stray.png", "bird/1.png", ".old/1.png"}) {
    const TemporaryFolder root;
    put(root / "cat/1.png");
    put(root / name);
    CHECK_ERROR(data::ImageFolder(root.path(), {.classes = {"cat"}}),
                (name + "' is in no class's folder"s).c_str());
    CHECK(data::ImageFolder(root.path(), {.classes = {"cat"}, .skip_others = true}).size() == 1);
  }
  const TemporaryFolder root;
  put(root / "cat/1.png");
  put(root / "cat/photo", "\0\0\0\x18"s + "ftypheic");
  CHECK_ERROR(data::ImageFolder(root.path()), "cat/photo' is HEIC; convert it");
  put(root / "cat/2.TGA", "no signature");
  CHECK_ERROR(data::ImageFolder(root.path()), "2.TGA' is in another format");
  fs::create_directory_symlink("unmounted", root / "dog");
  CHECK_ERROR(data::ImageFolder(root.path()), "cannot reach");
}

TEST_CASE("an image folder says what is missing or corrupt") {
  const TemporaryFolder root;
  CHECK_ERROR(data::ImageFolder(root / "gone"), "gone': No such file or directory");
  CHECK_ERROR(data::ImageFolder(root.path()), "has no folder of a class");
  put(root / "cat/notes.txt", "text");
  CHECK_ERROR(data::ImageFolder(root.path()), "the folder 'cat' has no image");
  CHECK_ERROR(data::ImageFolder(root.path(), {.classes = {"cat", "cat"}}), "`classes` has 'cat' twice");
  put(root / "cat/1.png", fixture("rgb.png").substr(0, 50));
  CHECK_ERROR(data::DataLoader(data::ImageFolder(root.path()), {.num_workers = 1}).begin(),
              "cat/1.png': it is truncated");
}
