// cuBLAS and cuDNN are loaded on first use. Linking them would cost every program, also one that
// never sees a GPU, about 175 ms and 150 MB at its start.
#pragma once

#include <string>

namespace gradus::kernels::cuda {

/// The function `name` of the shared library `soname`. Throws if either is missing.
void* load_function(const std::string& soname, const char* name);

/// Where the back end gets those functions. The tests' emulator puts its stand-ins here.
inline auto* function_source = &load_function;

}  // namespace gradus::kernels::cuda

/// Declares a member with the name and the type that the library's header gives to a function. The
/// struct's members `find` and `soname` come first.
#define GRADUS_LIBRARY_FUNCTION(name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find(soname, #name))
