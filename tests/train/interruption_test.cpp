// A run meets kills, Ctrl-C and a full disk, each in a process of its own.
#include <ctime>
#include <future>
#include <random>
#include <thread>

#include "job.h"
#include "support/child.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

constexpr int64_t kEpochs = 40;

// Only the first start of a run may depend on the seed, so later ones are given another.
Outcome run(const std::string& path, const std::function<void(train::Progress&)>& after_step = {},
            int64_t checkpoint_steps = 2) {
  return in_child([&] {
    const train::History history = Job(std::filesystem::exists(path) ? 2 : 1, Device::cpu())
                                       .fit({.epochs = kEpochs,
                                             .early_stopping = {.patience = kEpochs},
                                             .checkpoint = path,
                                             .checkpoint_steps = checkpoint_steps,
                                             .after_step = after_step,
                                             .verbose = false});
    std::printf("ending %d\n", static_cast<int>(history.ending));
  });
}

// The last checkpoint, which holds the weights, the optimizer's state and every score.
const std::string& unbroken_result() {
  static const std::string bytes = [] {
    const TemporaryFolder folder;
    REQUIRE(run(folder / "run", {}, 0).output == "ending 0\n");
    return read_file(folder / "run");
  }();
  return bytes;
}

void check_ends_as_unbroken(const TemporaryFolder& folder) {
  CHECK(run(folder / "run", {}, 0).output == "ending 0\n");
  CHECK((read_file(folder / "run") == unbroken_result()));
  CHECK(count_files(folder) == 1);
}

int64_t saved_step(const std::string& path) {
  return train::load_part(path, "step").at("value").item<int64_t>();
}

void kill_self_after(int64_t microseconds) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGKILL;
  const itimerspec when{.it_interval = {}, .it_value = {0, 1000 * microseconds}};
  timer_t timer{};
  timer_create(CLOCK_MONOTONIC, &event, &timer);
  timer_settime(timer, 0, &when, nullptr);
}

}  // namespace

TEST_SUITE_BEGIN("heavy");

TEST_CASE("a run that is killed at 20 random moments ends with the bits of an unbroken one") {
  const TemporaryFolder folder;
  std::mt19937 chance(5);
  const auto up_to = [&](size_t most) { return 1 + static_cast<int64_t>(chance() % most); };
  int during_a_save = 0;
  for (int kill = 0; kill < 20; ++kill) {
    const bool aims_at_save = kill % 3 == 1;
    const int64_t moment = up_to(aims_at_save ? unbroken_result().size() / 2 : 1500);
    int64_t steps_left = up_to(7);
    const Outcome outcome = run(folder / "run", [&](train::Progress&) {
      if (--steps_left == 0 && aims_at_save) {
        limit_file_size(static_cast<uint64_t>(moment), [](int) { std::raise(SIGKILL); });
      } else if (steps_left == 0) {
        kill_self_after(moment);
      } else if (steps_left == -4) {
        pause();  // however fast the machine, the run must last for all the kills
      }
    });
    REQUIRE_MESSAGE(outcome.signal == SIGKILL, outcome.output);
    during_a_save += count_files(folder) > 1 ? 1 : 0;
  }
  CHECK(during_a_save >= 6);
  CHECK(saved_step(folder / "run") > 40);
  check_ends_as_unbroken(folder);
}

TEST_CASE("Ctrl-C and SIGTERM save and stop, also at the last step of an epoch") {
  const TemporaryFolder folder;
  for (const auto& moment : {std::pair<int, int64_t>{SIGINT, 3}, {SIGTERM, 2 * Job::kBatches}}) {
    const auto signal = [&](train::Progress& progress) {
      if (progress.step == moment.second) std::raise(moment.first);
    };
    CHECK(run(folder / "run", signal, 0).output == "ending 3\n");
    CHECK(saved_step(folder / "run") == moment.second);
  }
  check_ends_as_unbroken(folder);
}

TEST_CASE("Ctrl-C ends the program if it is the second, or if there is nothing to save") {
  const TemporaryFolder folder;
  CHECK(run(folder / "run", [](train::Progress&) { std::raise(SIGINT), std::raise(SIGINT); }).signal ==
        SIGINT);
  CHECK(run(
            "", [](train::Progress&) { std::raise(SIGINT); }, 0)
            .signal == SIGINT);
  const Outcome outcome = in_child([] {
    {
      const train::Interrupt outer;
      std::printf("%d", train::Interrupt().requested());
      std::raise(SIGINT);
      std::printf("%d", outer.requested());
    }
    std::printf("%d", train::Interrupt().requested());
    std::fflush(stdout);
    std::raise(SIGTERM);
  });
  CHECK(outcome.output == "010");
  CHECK(outcome.signal == SIGTERM);
}

TEST_CASE("a forked child has only the Interrupts of the thread that forked") {
  std::promise<void> opened;
  std::promise<void> forked;
  const std::jthread other([&] {
    const train::Interrupt held;
    opened.set_value();
    forked.get_future().wait();
  });
  opened.get_future().wait();
  const Outcome outcome = in_child([] {
    const train::Interrupt own;
    std::raise(SIGTERM);
    std::printf("%d", own.requested());
  });
  forked.set_value();
  CHECK(outcome.output == "1");
}

TEST_CASE("a full disk gives an error and leaves the last checkpoint whole") {
  const TemporaryFolder folder;
  const Outcome outcome = run(folder / "run", [](train::Progress& progress) {
    if (progress.step == 9) limit_file_size(2000, SIG_IGN);
  });
  CHECK(outcome.status == 1);
  CHECK(outcome.says("save: '" + folder / "run" + "': cannot write it: File too large"));
  CHECK(count_files(folder) == 1);
  CHECK(saved_step(folder / "run") == 8);
  check_ends_as_unbroken(folder);
}

TEST_SUITE_END();
