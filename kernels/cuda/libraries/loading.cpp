#include <gradus/core/internal/check.h>
#include <gradus/kernels/cuda/libraries/loading.h>

#include <dlfcn.h>

namespace gradus::kernels::cuda {

void* load_function(const std::string& soname, const char* name) {
  void* library = dlopen(soname.c_str(), RTLD_LAZY | RTLD_LOCAL);
  GRADUS_CHECK(library != nullptr,
               "cuda: cannot load {} ({}). Install it, or add its folder to LD_LIBRARY_PATH", soname,
               dlerror());
  void* function = dlsym(library, name);
  GRADUS_CHECK(function != nullptr, "cuda: {} has no function {}, so it is too old", soname, name);
  return function;
}

}  // namespace gradus::kernels::cuda
