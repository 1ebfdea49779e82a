// How the copies of a module stay one module. Each has members of its own, and nothing tells when one is
// assigned to. So they are compared whenever the library is given a module that has copies, and before a
// copy goes away.
#pragma once

#include <gradus/nn/module/module.h>

#include <map>
#include <vector>

namespace gradus::detail {

inline bool may_have_copies(const nn::Module& module) { return !state_of(module).shared->has_one_owner(); }

/// Whether the members that `registration` lists have a copy.
bool has_copies(const Registration& registration);

/// Gives all copies of `module` the members that any of them has been assigned. Throws if two were assigned
/// different things, or if one has changed a field that is not listed, and so cannot be handed on.
void share_assignments(const nn::Module& module);

/// Before the members of `module` are moved from, which is no assignment.
void prepare_to_move(const nn::Module& module) noexcept;

/// Before `module` as a whole is assigned to. It then no longer is a copy of what it was.
void leave_copies(const nn::Module& module) noexcept;

/// While one lives, the copies that this thread makes are recorded, and are unknown to their originals.
class Copying {
 public:
  Copying();
  Copying(const Copying&) = delete;
  Copying& operator=(const Copying&) = delete;
  ~Copying();

  /// The innermost, or null.
  static Copying* current();

  std::vector<const nn::Module*> modules_read;
  std::vector<const nn::Buffer*> buffers_read;
  std::vector<nn::Module*> modules_made;  ///< those that still live
  /// What were copies of each other stay so among themselves.
  std::map<const Lineage*, const Registration*> first_copies;

 private:
  Copying* outer_;
};

}  // namespace gradus::detail
