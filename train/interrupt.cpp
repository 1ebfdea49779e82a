#include <gradus/ops/creation.h>
#include <gradus/train/interrupt.h>

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

namespace gradus::train {
namespace {

using Action = struct sigaction;

constexpr std::array kSignals{SIGINT, SIGTERM};

constinit std::atomic<int> signals_seen = 0;

// Scopes may overlap in any order, on several threads. The first takes the signals and the last gives them
// back.
constinit std::mutex scopes_mutex;
constinit int open_scopes = 0;
std::array<Action, kSignals.size()> previous_actions;
constinit thread_local int own_scopes = 0;

void give_signals_back() {
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_actions[i], nullptr);
}

// A forked child has only the thread that forked, and so only its scopes.
void start_child() {
  if (open_scopes > 0 && own_scopes <= 0) give_signals_back();
  open_scopes = std::clamp(own_scopes, 0, open_scopes);
  scopes_mutex.unlock();
}

[[maybe_unused]] const int kForkHandlers =
    pthread_atfork([] { scopes_mutex.lock(); }, [] { scopes_mutex.unlock(); }, start_child);

}  // namespace

Interrupt::Interrupt(Ranks world) : world_(std::move(world)), signals_before_(signals_seen) {
  const std::lock_guard lock(scopes_mutex);
  ++own_scopes;
  if (open_scopes++ > 0) return;
  Action action{};
  action.sa_handler = [](int) { ++signals_seen; };
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &previous_actions[i]);
}

Interrupt::~Interrupt() {
  const std::lock_guard lock(scopes_mutex);
  --own_scopes;
  if (open_scopes > 0 && --open_scopes == 0) give_signals_back();
}

bool Interrupt::requested() const {
  return world_.gather(full({}, signals_seen != signals_before_)).sum().item<int64_t>() > 0;
}

}  // namespace gradus::train
