#include <gradus/core/internal/check.h>
#include <gradus/nn/module/internal/copies.h>
#include <gradus/nn/module/internal/tree.h>

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

namespace gradus::detail {
namespace {

using Slots = std::vector<Members::Slot>;

constinit thread_local Copying* innermost_copying = nullptr;

Slots slots_of(const Registration& registration, Members::Depth depth = Members::Depth::Identities) {
  Members members(depth);
  registration.list(members);
  return std::move(members.slots);
}

size_t offset_in(const Registration& registration, const void* address) {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(registration.object());
}

// Members that are declared after the macro are constructed after it, and destroyed before it.
size_t bytes_before(const Registration& registration) {
  return std::min(offset_in(registration, &registration), registration.module_class().size);
}

bool outlived_by_members(const Registration& registration) {
  return std::ranges::none_of(slots_of(registration, Members::Depth::Slots), [&](const Members::Slot& slot) {
    const size_t offset = offset_in(registration, slot.address);
    return offset >= bytes_before(registration) && offset < registration.module_class().size;
  });
}

}  // namespace

/// A lock that a forked child takes over from a thread that it did not inherit.
class ProcessLock {
 public:
  void lock() {
    const pid_t process = getpid();
    while (holder_.exchange(process, std::memory_order_acquire) == process) std::this_thread::yield();
  }
  void unlock() { holder_.store(0, std::memory_order_release); }

 private:
  std::atomic<pid_t> holder_ = 0;
};

/// The copies of the members that one macro lists, and what they last agreed on.
class Lineage final : public RefCounted {
 public:
  enum class Conflict : uint8_t { None, Member, Field };

  static Lineage& of(const Registration& registration) { return *registration.lineage_; }

  static void join(Registration& copy, const Registration& original) {
    Lineage& lineage = of(original);
    const std::lock_guard lock(lineage.lock_);
    if (lineage.copies_.empty()) lineage.start_with(original);
    lineage.copies_.push_back(remember(copy, bytes_before(copy)));
    copy.lineage_ = original.lineage_;
  }

  static void take_place(Registration& target, Registration& source) {
    target.lineage_ = std::exchange(source.lineage_, Ref<Lineage>::make());
    Lineage& lineage = of(target);
    if (lineage.has_one_owner()) return;
    const std::lock_guard lock(lineage.lock_);
    if (Copy* copy = lineage.find(source)) *copy = remember(target, bytes_before(target));
  }

  static void leave(Registration& registration) {
    const Ref<Lineage> lineage = std::exchange(registration.lineage_, Ref<Lineage>::make());
    if (lineage->has_one_owner()) return;
    const std::lock_guard lock(lineage->lock_);
    std::erase_if(lineage->copies_, [&](const Copy& copy) { return copy.registration == &registration; });
    if (lineage->copies_.size() == 1) lineage->copies_.clear();
  }

  // Hands on what was assigned to a copy that will not be compared again. Its first `bytes` can be read.
  void retire(const Registration& registration, size_t bytes) {
    if (has_one_owner()) return;
    const std::lock_guard lock(lock_);
    Copy* const copy = find(registration);
    if (copy == nullptr || copy->is_retired) return;
    if (has_changed_field(*copy, bytes)) unreported_ = Conflict::Field;
    if (!std::ranges::equal(slots_of(registration), agreed_, {}, &Members::Slot::identity) &&
        !share_members())
      unreported_ = Conflict::Member;
    copy->is_retired = true;
  }

  Conflict share(const Registration& caller) {
    if (unreported_.load() != Conflict::None) return unreported_.exchange(Conflict::None);
    if (has_one_owner()) return Conflict::None;
    const std::lock_guard lock(lock_);
    if (std::ranges::count(copies_, false, &Copy::is_retired) < 2) return Conflict::None;
    if (!share_members()) return Conflict::Member;
    if (std::ranges::any_of(copies_, [&](const Copy& copy) { return has_changed_field(copy, SIZE_MAX); }))
      return Conflict::Field;
    if (Copy* copy = find(caller); copy != nullptr && !copy->is_retired && !fields_.empty())
      *copy = remember(caller, caller.module_class().size);  // by now all of it is constructed
    return Conflict::None;
  }

 private:
  struct Copy {
    const Registration* registration;
    std::string bytes;
    const std::type_info* type;  // while a base is constructed or destroyed, its bytes are other ones
    bool is_retired = false;
  };

  static Copy remember(const Registration& registration, size_t bytes) {
    const nn::Module& module = registration.module();
    return {&registration, std::string(registration.object(), bytes), &typeid(module)};
  }

  void start_with(const Registration& original) {
    const ModuleClass& of_class = original.module_class();
    copies_.push_back(remember(original, of_class.size));
    if (!is_built_in(of_class.type)) fields_ = unnamed_bytes(original.object(), of_class);
    agreed_.clear();
    for (const Members::Slot& slot : slots_of(original)) agreed_.push_back(slot.identity);
  }

  Copy* find(const Registration& registration) {
    const auto found = std::ranges::find(copies_, &registration, &Copy::registration);
    return found == copies_.end() ? nullptr : &*found;
  }

  bool has_changed_field(const Copy& copy, size_t bytes) const {
    if (copy.is_retired || fields_.empty()) return false;
    const nn::Module& module = copy.registration->module();
    const char* const now = copy.registration->object();
    return *copy.type == typeid(module) && std::ranges::any_of(fields_, [&](const Stretch& field) {
      const size_t end = std::min({field.end, copy.bytes.size(), bytes});
      return field.begin < end && !std::equal(now + field.begin, now + end, copy.bytes.data() + field.begin);
    });
  }

  bool share_members() {
    std::vector<Slots> lists;
    for (const Copy& copy : copies_)
      if (!copy.is_retired) lists.push_back(slots_of(*copy.registration));
    for (size_t i = 0; i < agreed_.size(); ++i) {
      const Members::Slot* assigned = nullptr;
      for (const Slots& slots : lists) {
        if (slots[i].identity == agreed_[i]) continue;
        if (assigned != nullptr && assigned->identity != slots[i].identity) return false;
        assigned = &slots[i];
      }
      if (assigned == nullptr) continue;
      for (const Slots& slots : lists) {
        if (slots[i].identity == assigned->identity) continue;
        if (slots[i].take == nullptr) return false;
        slots[i].take(slots[i].address, assigned->address);
      }
      agreed_[i] = assigned->identity;
    }
    return true;
  }

  ProcessLock lock_;
  std::vector<Copy> copies_;      // empty while there is only one
  std::vector<uint64_t> agreed_;  // the identity of each slot
  std::vector<Stretch> fields_;   // where the members are that no macro names
  std::atomic<Conflict> unreported_ = Conflict::None;
};

Registration::Registration(void* object, const ModuleClass& of_class, Lister lister)
    : class_(&of_class),
      lister_(lister),
      offset_(reinterpret_cast<uintptr_t>(this) - reinterpret_cast<uintptr_t>(object)),
      lineage_(Ref<Lineage>::make()) {
  enter_module();
}

Registration::Registration(const Registration& other)
    : class_(other.class_), lister_(other.lister_), offset_(other.offset_), lineage_(Ref<Lineage>::make()) {
  enter_module();
  *this = other;
}

Registration::Registration(Registration&& other) noexcept
    : class_(other.class_), lister_(other.lister_), offset_(other.offset_) {
  enter_module();
  Lineage::take_place(*this, other);
}

Registration& Registration::operator=(const Registration& other) {
  if (this == &other) return *this;
  Lineage::leave(*this);
  const Registration* original = &other;
  if (Copying* copying = Copying::current())
    original = copying->first_copies.try_emplace(other.lineage_.get(), this).first->second;
  if (original != this) Lineage::join(*this, *original);
  return *this;
}

Registration& Registration::operator=(Registration&& other) noexcept {
  if (this == &other) return *this;
  Lineage::leave(*this);
  Lineage::take_place(*this, other);
  return *this;
}

Registration::~Registration() {
  // A destructor of the user's may have changed fields, which is no disagreement.
  if (has_copies(*this) && outlived_by_members(*this))
    lineage_->retire(*this, class_->is_plain ? bytes_before(*this) : 0);
  Lineage::leave(*this);
  if (Copying* copying = Copying::current())
    std::erase_if(copying->first_copies, [&](const auto& entry) { return entry.second == this; });
  Registration** link = &state_of(module()).registrations;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
}

char* Registration::object() const {
  return reinterpret_cast<char*>(reinterpret_cast<uintptr_t>(this) -
                                 offset_);  // NOLINT(performance-no-int-to-ptr)
}

void Registration::enter_module() {
  ModuleState& state = state_of(module());
  Registration** link = &state.registrations;
  while (*link != nullptr) link = &(*link)->next_;
  *link = this;
  state.checks_passed = 0;
}

void introduce(nn::Module& module, const ModuleClass& of_class, const nn::Module* original) {
  const auto register_class = [&](const nn::Module& each) {
    if (find_class(each) != nullptr || typeid(each) != of_class.type) return;
    void* const object = const_cast<void*>(dynamic_cast<const void*>(&each));
    state_of(each).introduced = std::make_unique<Registration>(object, of_class, [](void*, Members&) {});
  };
  register_class(module);
  if (original != nullptr && state_of(module).introduced && !is_built_in(of_class.type)) {
    register_class(*original);
    if (const auto& known = state_of(*original).introduced) *state_of(module).introduced = *known;
  }
  if (Copying::current() == nullptr) share_assignments(module);
}

bool has_copies(const Registration& registration) { return !Lineage::of(registration).has_one_owner(); }

void share_assignments(const nn::Module& module) {
  bool is_copied = false;
  for (const Registration* each = state_of(module).registrations; each != nullptr; each = each->next()) {
    is_copied |= has_copies(*each);
    const Lineage::Conflict conflict = Lineage::of(*each).share(*each);
    GRADUS_CHECK(conflict != Lineage::Conflict::Member,
                 "two copies of a {} were assigned different members, but they are one module; for an "
                 "independent one, use nn::clone",
                 class_name(module));
    GRADUS_CHECK(
        conflict != Lineage::Conflict::Field,
        "a field was changed in one copy of a {}, but copies can share only what GRADUS_MEMBERS lists; "
        "keep one copy by using std::move, make an independent one with nn::clone, or let each have "
        "its own field by naming it in GRADUS_EXCLUDE",
        class_name(module));
  }
  if (!is_copied) return;
  // Its `forward` may read their members without calling them.
  for (const auto& [name, inner] : own_members(module, Members::Depth::Identities).modules)
    if (inner != &module) share_assignments(*inner);
}

void prepare_to_move(const nn::Module& module) noexcept {
  for (const Registration* each = state_of(module).registrations; each != nullptr; each = each->next())
    Lineage::of(*each).retire(*each, SIZE_MAX);
}

void leave_copies(const nn::Module& module) noexcept {
  prepare_to_move(module);
  for (Registration* each = state_of(module).registrations; each != nullptr; each = each->next())
    Lineage::leave(*each);
}

Copying::Copying() : outer_(std::exchange(innermost_copying, this)) {}
Copying::~Copying() { innermost_copying = outer_; }
Copying* Copying::current() { return innermost_copying; }

}  // namespace gradus::detail
