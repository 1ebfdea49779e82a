# The real kernels, compiled as C++, and a CUDA runtime that runs them on the CPU. On a link line
# these objects come before the static library, so its own kernels and libcudart are never pulled in.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(kernels IN LISTS gradus_cuda_kernels)
  cmake_path(GET kernels FILENAME name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include \"emulator/device.h\"\n#include <gradus/kernels/cuda/${name}>\n")
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
endforeach()

add_library(emulator OBJECT ${sources})
target_include_directories(emulator PUBLIC ..)
target_link_libraries(emulator PUBLIC gradus_cuda_headers PRIVATE fmt::fmt)
target_compile_options(emulator PRIVATE -O1 -fno-strict-aliasing -fwrapv)
gradus_precompile(emulator)
set_source_files_properties(cudnn.cpp PROPERTIES COMPILE_DEFINITIONS GRADUS_H100_JSON="${CMAKE_CURRENT_SOURCE_DIR}/h100.json")

if(GRADUS_CUDA STREQUAL "EMULATED")
  target_sources(gradus PRIVATE $<TARGET_OBJECTS:emulator>)
endif()

# Links the objects of a program once more, with the emulator.
function(gradus_emulate program emulated)
  add_executable(${emulated} $<TARGET_OBJECTS:${program}>)
  get_target_property(libraries ${program} LINK_LIBRARIES)
  target_link_libraries(${emulated} PRIVATE emulator ${libraries})
endfunction()

# `mode` is the value of GRADUS_EMULATOR. The rest is the command.
function(gradus_add_emulated_test name mode)
  add_test(NAME ${name}_${mode} COMMAND ${ARGN} --device=cuda WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name}_${mode} PROPERTIES LABELS emulated
                       ENVIRONMENT "GRADUS_EMULATOR=${mode}")
endfunction()

# The large tests take most of the time, so they run in one order, and not under the sanitizers.
set(without_large --test-suite-exclude=large)
if(GRADUS_SANITIZE)
  set(first_arguments ${without_large})
endif()

list(REMOVE_ITEM suites core examples fuse process project) # which put nothing on testing::device()
foreach(suite IN LISTS suites)
  gradus_emulate(${suite}_tests ${suite}_emulated_tests)
  gradus_add_emulated_test(${suite} forward ${suite}_emulated_tests ${first_arguments})
  gradus_add_emulated_test(${suite} reversed_tf32 ${suite}_emulated_tests ${without_large})
endforeach()

# These look at what the emulator counts, or change its settings.
file(GLOB emulated_only CONFIGURE_DEPENDS ../cuda/emulated/*.cpp)
target_sources(cuda_emulated_tests PRIVATE ${emulated_only})

# Under GRADUS_EMULATOR, the distributed suite starts these ranks.
if(GRADUS_DISTRIBUTED)
  gradus_emulate(distributed_ranks distributed_emulated_ranks)
  add_dependencies(distributed_emulated_tests distributed_emulated_ranks)
  if(GRADUS_NCCL_INCLUDE_DIR)
    target_sources(distributed_emulated_ranks PRIVATE ../distributed/emulated/nccl.cpp)
    target_include_directories(distributed_emulated_ranks SYSTEM PRIVATE ${GRADUS_NCCL_INCLUDE_DIR})
  endif()
endif()

# The benchmarks are too large to compute, but a dry run has cuDNN plan all their convolutions.
if(GRADUS_BENCHMARKS)
  find_package(benchmark REQUIRED)
  gradus_emulate(bench emulated_bench)
  foreach(mode dry dry_tf32)
    gradus_add_emulated_test(bench ${mode} emulated_bench --benchmark_min_time=1e-9 --benchmark_filter=-^ceiling/)
  endforeach()
endif()
