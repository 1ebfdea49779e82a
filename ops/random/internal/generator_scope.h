#pragma once

#include <gradus/ops/random/generator.h>

namespace gradus::detail {

/// Gives this thread a `default_generator()` of its own until the end of the scope.
class GeneratorScope {
 public:
  explicit GeneratorScope(uint64_t seed);
  GeneratorScope(const GeneratorScope&) = delete;
  GeneratorScope& operator=(const GeneratorScope&) = delete;
  ~GeneratorScope();

 private:
  Generator generator_;
  Generator* previous_;
};

}  // namespace gradus::detail
