#include <gradus/kernels/fuse/queue.h>
#include <gradus/kernels/fuse/schedule.h>
#include <gradus/kernels/fuse/scope.h>

#include <algorithm>
#include <string>

namespace gradus::kernels::fuse {
namespace {

constexpr size_t kMaxCommands = 256;  // whose bookkeeping stays in the cache
constexpr size_t kMaxAccesses = 4 * kMaxCommands;
constexpr size_t kMaxSmallInARow = 32;  // these are faster unqueued, and wait only for a large one

}  // namespace

Queue::Queue() {
  commands_.reserve(kMaxCommands);
  accesses_.reserve(kMaxAccesses);
}

bool Queue::is_full() const {
  return commands_.size() == kMaxCommands || accesses_.size() + kMaxUses > kMaxAccesses ||
         small_in_a_row_ == kMaxSmallInARow;
}

bool Queue::meets_other_queues(std::span<const Use> uses) const {
  if (busy_queues.load(std::memory_order_acquire) <= int{!commands_.empty()}) return false;
  return std::ranges::any_of(uses, [&](const Use& use) {
    if (use.array == nullptr) return false;
    const detail::Storage& storage = use.array->storage();
    const auto own = buffers_.find(&storage);
    if (use.writes) return storage.claims() > int{own != buffers_.end()};
    return storage.writers() > int{own != buffers_.end() && own->second->queued.is_written};
  });
}

Buffer& Queue::claim(detail::Storage& storage) {
  detail::Ref<Buffer>& buffer = buffers_[&storage];
  if (!buffer) {
    buffer = detail::Ref<Buffer>::make(storage);
    storage.claim();
  }
  return *buffer;
}

Access Queue::access_for(const Use& use, const Stage* stage, size_t index) {
  if (use.array == nullptr) return {};
  Buffer& buffer = claim(use.array->storage());
  const bool is_first = buffer.queued.accesses == 0;
  if (!is_first) accesses_[buffer.last_access].is_last = false;
  buffer.last_access = accesses_.size();
  if (use.writes && !buffer.queued.is_written) buffer.real.add_writer();
  buffer.queued.add(use.writes);
  return {.buffer = &buffer,
          .offset = use.array->offset(),
          .stripes = stage != nullptr ? Stripes::of(stage->sweep(index), *use.array) : Stripes{},
          .writes = use.writes,
          .is_first = is_first,
          .is_last = true};
}

void Queue::push(Command command, std::span<const Use> uses) {
  std::unique_lock lock(mutex_);
  if (const bool is_shared = meets_other_queues(uses); is_shared || is_full() || failure_) {
    lock.unlock();  // no thread holds two queues
    run(is_shared ? "another thread" : "a full queue");
    detail::run_queues.load()(is_shared);
    lock.lock();
  }
  for (const Use& use : uses)
    if (use.array != nullptr) use.array->storage().check_not_lost();

  if (commands_.empty()) busy_queues.fetch_add(1);
  scope_ = this_thread.scopes;
  const size_t first = accesses_.size();
  for (size_t i = 0; i < uses.size(); ++i) {
    const Access& access = accesses_.emplace_back(access_for(uses[i], command.stage.get(), i));
    if (access.buffer == nullptr) continue;
    command.elements = std::max(command.elements, uses[i].array->numel());
    if (command.call)
      const_cast<Array*>(uses[i].array)->move_to(detail::Ref<detail::Storage>::share(*access.buffer));
  }
  command.accesses = std::span(accesses_).subspan(first);
  small_in_a_row_ = command.is_large() ? 0 : small_in_a_row_ + 1;
  commands_.push_back(std::move(command));
}

void Queue::run(const char* cause) noexcept {
  const std::lock_guard lock(mutex_);
  if (commands_.empty()) return;
  const Unqueued at_once;
  const Report report([&] { return std::string("Fuse: run by ") + cause; });
  for (const auto& [storage, buffer] : buffers_)
    buffer->is_held = storage->holders() > 0 || storage->claims() > 1;
  if (std::exception_ptr failure = run_in_order(commands_, scope_); !failure_) failure_ = std::move(failure);
  commands_.clear();
  accesses_.clear();
  buffers_.clear();
  small_in_a_row_ = 0;
  busy_queues.fetch_sub(1);
}

std::exception_ptr Queue::take_failure() {
  const std::lock_guard lock(mutex_);
  return std::exchange(failure_, nullptr);
}

void Queue::throw_failure() {
  if (const std::exception_ptr failure = take_failure()) std::rethrow_exception(failure);
}

}  // namespace gradus::kernels::fuse
