// The one way in which a write in place enters the graph.
#pragma once

#include <gradus/autograd/internal/part.h>
#include <gradus/core/function_ref.h>

#include <mutex>

namespace gradus::detail {

/// Throws unless `target` may be written to, with `sources`. Tells whether the write must be recorded.
bool check_write(const char* op, const Tensor& target, OpInputs sources);

/// `source`, or a copy in the graph if writing to `target` could change it.
Tensor apart_from(const Tensor& target, const Tensor& source);

/// To be called after a write that is not recorded.
void note_write(const char* op, const Tensor& target, OpInputs sources);

/// Writes `values`, which have its shape, to a part of `target`.
template <Part P>
void write_part(const char* op, Write how, const Tensor& target, const Tensor& values, const P& part,
                const Tensor& index = {}) {
  const bool is_recorded = check_write(op, target, {values});
  const Tensor places = apart_from(target, index);
  part.write(how, array_of(apart_from(target, values)), array_of(target), places);
  if (!is_recorded) return note_write(op, target, {values});

  array_of(target).storage().bump_version();
  const Tensor base = base_of(target);
  InView<P> in_base{std::nullopt, part};
  if (!base.is_same(target)) in_base.window.emplace(array_of(target), array_of(base));
  const std::lock_guard lock(state_of(base).mutex);  // threads may each write to a part of their own
  rebase(base, record_write(op, how, base, values, in_base, places));
}

/// Gives `target` the values of `compute()`, an op on it whose result has its shape. That op's own closure
/// is then the gradient of the write.
void overwrite(const char* op, const Tensor& target, FunctionRef<Tensor()> compute);

}  // namespace gradus::detail
