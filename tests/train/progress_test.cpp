#include <fcntl.h>
#include <sys/ioctl.h>

#include <regex>

#include "job.h"
#include "support/child.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

void check_matches(const std::string& text, const std::string& pattern) {
  CHECK_MESSAGE(std::regex_match(text, std::regex(pattern)), text);
}

// What one step of a bar draws on a terminal of that width.
std::string drawn(uint16_t columns) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  REQUIRE((terminal >= 0 && unlockpt(terminal) == 0));
  const winsize size{24, columns, 0, 0};
  ioctl(terminal, TIOCSWINSZ, &size);
  in_child([&] {
    dup2(open(ptsname(terminal), O_WRONLY | O_NOCTTY), STDERR_FILENO);
    train::ProgressBar("epoch 1/2", 10, {.initial = 4}).advance(0.25);
  });
  std::string text;
  for (char letter = 0; read(terminal, &letter, 1) == 1;) text += letter;
  close(terminal);
  return text;
}

}  // namespace

TEST_SUITE_BEGIN("heavy");

TEST_CASE("on a terminal the bar is one line that fits, and is erased at the end") {
  const std::string erase = "\r\033\\[K";
  check_matches(drawn(120),
                erase + R"(epoch 1/2  \[#{15} {15}\]  5/10  loss 0.2500  [0-9.]+ \S+  0:\d\d left)" + erase);
  check_matches(drawn(20), erase + "epoch 1/2  5/10  lo" + erase);
}

TEST_CASE("a file gets plain lines, in which a label stays text") {
  const Outcome outcome = in_child([] {
    train::ProgressBar bar("{}\033[2J", 2, {.log_interval = 0});
    bar.advance();
    bar.advance(12.3456);
    train::ProgressBar("hidden", 1, {.log_interval = 0, .visible = false}).advance();
    train::ProgressBar("too soon", 1, {.log_interval = 1e6}).advance();
  });
  check_matches(outcome.output, R"(\{\}\\x1b\[2J  1/2  [0-9.]+ \S+  0:\d\d left\n)"
                                R"(\{\}\\x1b\[2J  2/2  loss 12.35  [0-9.]+ \S+  0:00 left\n)");
  CHECK_ERROR(train::ProgressBar("", 2, {.initial = 3}), "3 of 2 steps");
}

TEST_CASE("fit prints a line for each epoch, and says when it resumes") {
  const TemporaryFolder folder;
  const auto fit = [&](int64_t epochs) {
    return in_child([&] { Job(1, Device::cpu()).fit({.epochs = epochs, .checkpoint = folder / "run"}); })
        .output;
  };
  const std::string scores = R"(  loss \S+  accuracy \S+  val_loss \S+  val_accuracy \S+  [0-9.]+ s\n)";
  check_matches(fit(1), "epoch 1/1" + scores);
  check_matches(fit(2), "resuming '.*run' after step 6\nepoch 2/2" + scores);
}

TEST_CASE("fit warns once of a weight that no module lists") {
  const Outcome outcome = in_child([] {
    nn::Linear outside(1, 1);
    nn::Sequential model(nn::Linear(1, 1), nn::Lambda([&](const Tensor& x) { return outside(x); }));
    optim::SGD optimizer(model.parameters());
    data::DataLoader loader({ones({2, 1}), ones({2, 1})});
    train::fit(model, mse_loss, optimizer, loader);
  });
  check_matches(outcome.output, "warning: .*GRADUS_MEMBERS.*\nepoch 1/1.*\n");
}

TEST_SUITE_END();
