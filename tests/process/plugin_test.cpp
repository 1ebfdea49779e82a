#include "process/plugin/plugin.h"

#include <dlfcn.h>

#include <cmath>

#include "support/testing.h"

namespace gradus::testing {
namespace {

const Plugin& loaded_plugin() {
  void* const library = dlopen(PLUGIN, RTLD_NOW | RTLD_LOCAL);
  REQUIRE_MESSAGE(library != nullptr, dlerror());
  return *static_cast<const Plugin*>(dlsym(library, "plugin"));
}

}  // namespace

TEST_CASE("a plugin with hidden symbols shares the modes of its host") {
  const Plugin& plugin = loaded_plugin();
  const Tensor x = ones(1, {.requires_grad = true});
  CHECK(plugin.doubled(x).requires_grad());
  CHECK_FALSE(plugin.squared_without_grad(x).requires_grad());
  {
    const NoGrad no_grad;
    CHECK_FALSE(plugin.doubled(x).requires_grad());
  }
  {
    const Autocast mixed(DType::BFloat16);
    CHECK(plugin.autocast_dtype() == DType::BFloat16);
  }
  const Tensor not_a_number = full(1, NAN);
  const DetectAnomaly anomaly;
  CHECK_ERROR(plugin.doubled(not_a_number), "has NaN");
}

TEST_CASE("a plugin shares the generator, the number of threads and the profiler of its host") {
  const Plugin& plugin = loaded_plugin();
  manual_seed(7);
  const Tensor expected = cat({rand({3}), rand({3})});
  manual_seed(7);
  CHECK(is_identical(cat({plugin.draw(), rand({3})}), expected));

  const ThreadCount setting(5);
  CHECK(plugin.threads() == 5);

  train::Profiler profiler;
  plugin.mark_scope();
  CHECK(to_string(profiler).find("in the plugin") != std::string::npos);
}

}  // namespace gradus::testing
