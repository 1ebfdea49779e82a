# How all of the project's own code is compiled. None of this reaches a user's targets.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET default) # also under a parent project that hides its own symbols
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

find_program(GRADUS_CCACHE ccache)
if(GRADUS_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without these settings ccache keeps nothing that was built on a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${GRADUS_CCACHE})
endif()

function(gradus_add_cxx_options)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${ARGN}>")
endfunction()

gradus_add_cxx_options(-Wall -Wextra -Wpedantic -fno-semantic-interposition)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  gradus_add_cxx_options("SHELL:-Xclang -fno-pch-timestamp") # or a precompiled header from the cache counts as stale
endif()
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  gradus_add_cxx_options(-O3 -DNDEBUG) # a parent project that names no build type still wants fast kernels
endif()
if(GRADUS_WERROR)
  gradus_add_cxx_options(-Werror)
endif()
if(GRADUS_SANITIZE)
  gradus_add_cxx_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
