// One chain is open at a time. A command joins it if it can. If not, it runs before the chain if it does not
// depend on it, or waits until after it if it is small. Any other ends the chain.
#include <gradus/core/error.h>
#include <gradus/core/memory.h>
#include <gradus/kernels/cpu/simd/targets.h>
#include <gradus/kernels/fuse/chain.h>
#include <gradus/kernels/fuse/pass.h>
#include <gradus/kernels/fuse/schedule.h>
#include <gradus/kernels/fuse/scope.h>

#include <algorithm>
#include <string>

namespace gradus::kernels::fuse {
namespace {

using Commands = std::span<Command* const>;

bool has_buffer(const Command& command, const auto& test) {
  return std::ranges::any_of(command.accesses,
                             [&](const Access& access) { return access.buffer != nullptr && test(access); });
}

bool follows(const Command& command, Footprint Buffer::*others) {
  return has_buffer(command,
                    [&](const Access& access) { return (access.buffer->*others).precedes(access.writes); });
}

int64_t bytes_of(const Buffer& buffer) { return static_cast<int64_t>(buffer.bytes()); }

// By how much memory may grow without a new peak: the larger of what it has been before, and of what it
// would be if the commands ran one by one.
int64_t room_for(std::span<const Command> commands) {
  const MemoryStats stats = gradus::cpu::memory_stats();
  int64_t room = stats.peak_allocated_bytes - stats.allocated_bytes;
  int64_t used = 0;
  for (const Command& command : commands) {
    for (const Access& access : command.accesses)
      if (access.is_first && !access.buffer->real.has_memory()) used += bytes_of(*access.buffer);
    room = std::max(room, used);
    for (const Access& access : command.accesses)
      if (access.is_last && !access.buffer->is_held) used -= bytes_of(*access.buffer);
  }
  return room;
}

std::string names_of(Commands commands) {
  constexpr size_t kMostNamed = 8;
  std::string names = "Fuse:";
  for (const Command* command : commands.first(std::min(commands.size(), kMostNamed)))
    (names += ' ') += command->name;
  if (commands.size() > kMostNamed)
    names.append(" and ").append(std::to_string(commands.size() - kMostNamed)).append(" more");
  return names;
}

class Schedule {
 public:
  Schedule(std::span<const Command> commands, uint32_t scope) : scope_(scope), room_(room_for(commands)) {
    after_.reserve(commands.size());
  }

  void add(Command& command) {
    if (!failure_ && !chain_.is_empty() && keeps_chain_open(command)) return;
    finish_chain();
    if (command.stage && command.is_large() && !failure_) {
      chain_.start(command);
      aside_ = 0;
    } else {
      run_alone(command);
    }
  }

  std::exception_ptr finish() {
    finish_chain();
    return failure_;
  }

 private:
  bool keeps_chain_open(Command& command) {
    const bool is_late = !after_.empty() && follows(command, &Buffer::after_chain);
    const bool fits = chain_.growth() + growth_by(command) <= room_;
    if (!is_late && fits && chain_.try_to_add(command)) {
      aside_ = 0;
      return true;
    }
    if (!is_late && !follows(command, &Buffer::in_chain)) {
      // Ending the chain would cost about one write and one read of its widest result.
      if (!fits || (aside_ += command.elements) > 2 * chain_.widest()) return false;
      run_alone(command);
      return true;
    }
    if (command.is_large()) return false;
    after_.push_back(&command);
    for (const Access& access : command.accesses)
      if (access.buffer != nullptr) access.buffer->after_chain.add(access.writes);
    return true;
  }

  void finish_chain() {
    if (chain_.is_empty()) return;
    if (Command& first = *chain_.commands().front(); chain_.commands().size() == 1 && first.call) {
      run_alone(first);
    } else {
      chain_.lay_out();
      attempt(chain_.commands(), [&] { chain_.run(); });
    }
    chain_.clear();
    for (Command* command : after_) {
      for (const Access& access : command->accesses)
        if (access.buffer != nullptr) access.buffer->after_chain = {};
      run_alone(*command);
    }
    after_.clear();
  }

  void run_alone(Command& command) {
    attempt(std::array{&command}, [&] {
      if (command.call) return command.call->run(cpu::current_backend());
      std::array<std::byte*, kMaxStageArrays> arrays{};
      std::ranges::transform(command.accesses, arrays.begin(), address_of);
      run_stage(*command.stage, arrays.data());
    });
  }

  void attempt(Commands commands, const auto& work) {
    const auto is_spoiled = [](const Access& access) { return access.buffer->is_spoiled; };
    bool is_done = false;
    try {
      if (!failure_ ||
          std::ranges::none_of(commands, [&](Command* each) { return has_buffer(*each, is_spoiled); })) {
        const Report report([&] { return names_of(commands); });
        for (const Command* command : commands) give_memory(*command);
        work();
        is_done = true;
      }
    } catch (const Error&) {
      if (!failure_) failure_ = std::current_exception();
    } catch (const std::bad_alloc&) {
      if (!failure_) failure_ = std::make_exception_ptr(Error("out of memory: cannot run the queued ops"));
    }
    for (Command* command : commands) retire(*command, is_done);
  }

  void give_memory(const Command& command) {
    for (const Access& access : command.accesses) {
      Buffer* const buffer = access.buffer;
      if (buffer == nullptr || buffer->slot >= 0) continue;
      const bool is_new = !buffer->real.has_memory();
      buffer->point_at(buffer->real.memory());
      if (is_new) room_ -= bytes_of(*buffer);
    }
  }

  void retire(Command& command, bool is_done) {
    command.stage = {};
    for (const Access& access : command.accesses) {
      Buffer* const buffer = access.buffer;
      if (buffer == nullptr) continue;
      buffer->is_spoiled |= access.writes && !is_done;
      if (--buffer->queued.accesses > 0) continue;
      detail::Storage& real = buffer->real;
      if (buffer->is_spoiled && real.scope_of_birth == scope_) real.lose();
      if (buffer->queued.is_written) real.remove_writer();
      if (!buffer->is_held && real.has_memory()) room_ += bytes_of(*buffer);
      real.release_claim();
    }
  }

  uint32_t scope_;
  int64_t room_;
  Chain chain_;
  int64_t aside_ = 0;  // the elements that have gone before it since it last grew
  std::vector<Command*> after_;
  std::exception_ptr failure_;
};

}  // namespace

std::exception_ptr run_in_order(std::span<Command> commands, uint32_t scope) noexcept {
  Schedule schedule(commands, scope);
  for (Command& command : commands) schedule.add(command);
  return schedule.finish();
}

}  // namespace gradus::kernels::fuse
