cmake_minimum_required(VERSION 3.22)
project(gradus VERSION 0.1.0 DESCRIPTION "A define-by-run autograd engine" LANGUAGES CXX)

option(GRADUS_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GRADUS_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(GRADUS_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(GRADUS_INSTALL "Add Gradus to what cmake --install installs" ${PROJECT_IS_TOP_LEVEL})
option(GRADUS_NATIVE "Build for this machine's CPU and GPU alone, as ./run does" OFF)
option(GRADUS_WERROR "Treat warnings as errors" OFF)
option(GRADUS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/Requirements.cmake)
include(cmake/Compiler.cmake)
include(cmake/Headers.cmake)
include(cmake/PrecompiledHeaders.cmake)

set(gradus_folders core kernels autograd ops io nn optim data train)
gradus_link_headers(gradus.h ${gradus_folders})

add_library(gradus)
add_library(gradus::gradus ALIAS gradus)
foreach(folder IN LISTS gradus_folders)
  if(folder STREQUAL "kernels") # whose back ends have rules of their own
    file(GLOB sources CONFIGURE_DEPENDS kernels/*.cpp kernels/factorise/*.cpp kernels/fuse/*.cpp kernels/images/*.cpp)
  else()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  endif()
  target_sources(gradus PRIVATE ${sources})
endforeach()
target_compile_features(gradus PUBLIC cxx_std_20)
target_include_directories(gradus PUBLIC $<BUILD_INTERFACE:${gradus_include_dir}>)
target_include_directories(gradus SYSTEM PRIVATE ${GRADUS_STB} ${GRADUS_DLPACK})
file(GLOB factorisations kernels/factorise/*.cpp)
# Without optimisation, GCC cannot compile Eigen after fmt, which the precompiled header has.
set_source_files_properties(${factorisations} PROPERTIES COMPILE_OPTIONS "-isystem;${GRADUS_EIGEN}" SKIP_PRECOMPILE_HEADERS ON)
# Vectors that the compiler makes of a tiny matrix would wait for the single elements just stored in it.
set_property(SOURCE kernels/factorise/cholesky.cpp kernels/factorise/eigh.cpp kernels/factorise/lu.cpp
             kernels/factorise/qr.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-tree-vectorize -fno-tree-slp-vectorize)
target_link_libraries(gradus PRIVATE fmt::fmt hwy::hwy Threads::Threads ${gradus_format_libraries}
                                     $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
gradus_precompile(gradus <chrono> <filesystem> <mutex> <set> <gradus/autograd/record.h>
                  <gradus/core/internal/check.h> <gradus/kernels/arrays.h>)

# The threads of the pool never end, so their code must not be unloaded with a plugin.
set(gradus_link_options -Wl,-z,nodelete)
if(BUILD_SHARED_LIBS)
  target_link_options(gradus PRIVATE ${gradus_link_options})
else()
  # A program shows its copy of Gradus to the plugins that it loads, which then use that and not their own.
  list(APPEND gradus_link_options -Wl,--export-dynamic-symbol=_Z*6gradus*)
  target_link_options(gradus INTERFACE ${gradus_link_options})
endif()
set_target_properties(gradus PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION})

include(cmake/CpuKernels.cmake)
include(cmake/Cuda.cmake)
include(cmake/Distributed.cmake)
if(GRADUS_INSTALL)
  include(cmake/Install.cmake)
endif()
if(GRADUS_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(cmake/Deb.cmake)
  include(cmake/Reference.cmake)
endif()

if(GRADUS_EXAMPLES)
  add_subdirectory(examples)
endif()
if(GRADUS_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(GRADUS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
