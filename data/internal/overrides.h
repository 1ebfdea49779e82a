// Which of a dataset's functions a subclass has replaced.
#pragma once

#include <gradus/data/dataset.h>

#include <cstring>

namespace gradus::detail {

/// Whether a virtual function runs the same code on both datasets. C++ has no way to ask, so this reads
/// their tables by the Itanium ABI of GCC and Clang: a pointer to such a member starts with its offset
/// there, which is 1 too large on x86.
template <class Function>
bool share_code(Function data::Dataset::*function, const data::Dataset& a, const data::Dataset& b) {
  size_t offset = 0;
  std::memcpy(&offset, &function, sizeof(offset));
  const auto code_of = [&](const void* object) {
    const void* const* table = nullptr;
    std::memcpy(static_cast<void*>(&table), object, sizeof(table));
    return table[offset / sizeof(void*)];
  };
  return code_of(&a) == code_of(&b);
}

/// Whether `Class::batch`, which does not call `get`, would pass over what a subclass's `get` does. A
/// subclass with a `batch` of its own does that work there, and may start from `Class::batch`.
template <class Class>
bool overrides_only_get(const Class& dataset) {
  const Class plain = dataset;  // NOLINT(performance-unnecessary-copy-initialization): sliced on purpose
  return !share_code(&data::Dataset::get, dataset, plain) &&
         share_code(&data::Dataset::batch, dataset, plain);
}

}  // namespace gradus::detail
