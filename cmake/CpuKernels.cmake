# Each file in kernels/cpu/ is compiled once for every SIMD target, into a namespace of that
# target's own, and targets.cpp picks one at run time. No file gets a -m flag: only the code between
# GRADUS_SIMD_BEGIN and GRADUS_SIMD_END may use the target's instructions.

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(default_targets AVX3 AVX2 SCALAR)
  if(GRADUS_NATIVE)
    # Highway itself says which it would choose.
    try_run(best_index has_compiled ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/cmake/best_simd_target.cpp
            LINK_LIBRARIES hwy::hwy)
    list(GET default_targets ${best_index} default_targets)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(default_targets NEON)
else()
  set(default_targets SCALAR)
endif()
set(GRADUS_SIMD_TARGETS "${default_targets}" CACHE STRING "Highway targets to build, the best first")

set(dispatcher ${PROJECT_SOURCE_DIR}/kernels/cpu/simd/targets.cpp)
file(GLOB_RECURSE simd_sources CONFIGURE_DEPENDS kernels/cpu/*.cpp)
list(REMOVE_ITEM simd_sources ${dispatcher})

set(target_list "")
foreach(target IN LISTS GRADUS_SIMD_TARGETS)
  string(TOLOWER gradus_${target} library)
  add_library(${library} OBJECT ${simd_sources})
  target_include_directories(${library} PRIVATE ${gradus_include_dir})
  target_include_directories(${library} SYSTEM PRIVATE ${GRADUS_POCKETFFT})
  target_link_libraries(${library} PRIVATE hwy::hwy fmt::fmt)
  target_compile_definitions(${library} PRIVATE HWY_COMPILE_ONLY_STATIC HWY_BASELINE_TARGETS=HWY_${target})
  # Only a written fma() fuses, so that an element's bits do not depend on which loop reached it.
  target_compile_options(${library} PRIVATE -ffp-contract=off -fwrapv -fno-math-errno)
  gradus_precompile(${library} <hwy/highway.h> <gradus/core/internal/parallel.h> <gradus/kernels/arrays.h>)
  if(target STREQUAL AVX3 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC's own AVX-512 header sets these off, and a precompiled header loses Highway's pragmas against that.
    target_compile_options(${library} PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
  endif()
  target_sources(gradus PRIVATE $<TARGET_OBJECTS:${library}>)
  string(APPEND target_list "X(${target})")
endforeach()

target_sources(gradus PRIVATE ${dispatcher})
file(CONFIGURE OUTPUT ${gradus_include_dir}/gradus_simd_targets.h
     CONTENT "#pragma once\n#define GRADUS_FOR_EACH_SIMD_TARGET(X) @target_list@\n" @ONLY)
