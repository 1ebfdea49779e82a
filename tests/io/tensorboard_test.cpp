#include <gradus/io/tensorboard.h>

#include <cstring>

#include "support/files.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;
using namespace std::string_literals;

namespace {

bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

// The events of a file, without their times.
std::vector<std::string> events_of(const std::string& path) {
  const std::string bytes = read_file(path);
  std::vector<std::string> events;
  for (size_t at = 0, length = 0; at < bytes.size(); at += length + 16) {
    std::memcpy(&length, bytes.data() + at, 8);
    REQUIRE(at + length + 16 <= bytes.size());
    events.push_back(bytes.substr(at + 12 + 9, length - 9));
  }
  return events;
}

}  // namespace

TEST_CASE("an event file has TensorBoard's framing and fields") {
  const TemporaryFolder folder;
  io::SummaryWriter writer(folder / "new/run");
  writer.add_scalar("a\"\xff", 1.5, 300);
  writer.add_image("i", numbers({{0, 0.5, 2}, {kNan, -1, 1}}), 1);
  writer.add_image("i", numbers({{{0, 128, 255}, {0, 0, 255}}}, DType::UInt8), 1);
  CHECK(has(writer.path(), "new/run/events.out.tfevents."));
  // The first record's length and checksum, as in every file that TensorBoard's own writer makes.
  CHECK(read_file(writer.path()).starts_with("\x18\0\0\0\0\0\0\0\xa3\x7f\x4b\x22"s));
  const std::vector<std::string> events = events_of(writer.path());
  REQUIRE(events.size() == 4);
  CHECK(events[0] ==
        "\x1a\x0d"
        "brain.Event:2");
  CHECK(events[1] ==
        "\x10\xac\x02\x2a\x0f\x0a\x0d\x0a\x06"
        "a\"\\xff\x15\0\0\xc0\x3f"s);
  CHECK(has(events[2], "\x08\x02\x10\x03\x18\x01\x22"));
  CHECK(has(events[2], "\x89PNG"));
  CHECK(events[2] == events[3]);

  CHECK_ERROR(writer.add_image("i", ones({8, 8, 3}), 0), "with 1, 3 or 4 channels");
  CHECK_ERROR(writer.add_image("i", ones({1, 1}).expand({1 << 20, 1 << 20}), 0), "must have from 1 to");
  CHECK_ERROR(writer.add_image("i", arange(4).view({2, 2}), 0), "is int64, not uint8 or floating-point");
  CHECK_ERROR(writer.add_scalar("", 0, 0), "the tag is empty");
  CHECK_ERROR(io::SummaryWriter(writer.path()), "cannot make the folder");
}
