# The CUDA back end. Only the runtime is linked, statically: cuBLAS and cuDNN are loaded on first use.

include(cmake/ChooseCuda.cmake)

set(without_cuda ${PROJECT_SOURCE_DIR}/kernels/cuda/runtime/absent.cpp)
if(NOT GRADUS_CUDA)
  target_sources(gradus PRIVATE ${without_cuda})
  return()
endif()

add_library(gradus_cuda_headers INTERFACE)
target_include_directories(gradus_cuda_headers INTERFACE ${gradus_include_dir})
target_include_directories(gradus_cuda_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS}
                                                                ${GRADUS_CUDNN_INCLUDE_DIR})

file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS kernels/cuda/*.cpp)
list(REMOVE_ITEM host_sources ${without_cuda})
add_library(gradus_cuda_host OBJECT ${host_sources})
target_link_libraries(gradus_cuda_host PRIVATE gradus_cuda_headers fmt::fmt)
gradus_precompile(gradus_cuda_host <gradus/core/internal/check.h> <gradus/kernels/arrays.h>)
target_sources(gradus PRIVATE $<TARGET_OBJECTS:gradus_cuda_host>)
target_link_libraries(gradus PRIVATE ${CMAKE_DL_LIBS})

# tests/emulator/ compiles these as well, or with EMULATED instead.
file(GLOB gradus_cuda_kernels CONFIGURE_DEPENDS kernels/cuda/*.cu)
if(GRADUS_CUDA STREQUAL "EMULATED")
  return()
endif()

set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
enable_language(CUDA)

add_library(gradus_cuda_device OBJECT ${gradus_cuda_kernels})
target_include_directories(gradus_cuda_device PRIVATE ${gradus_include_dir})
# CMake before 3.25.2 knows no CUDA_STANDARD 20.
target_compile_options(gradus_cuda_device PRIVATE -std=c++20 --expt-relaxed-constexpr -Xcompiler=-Wall,-Wextra)
# Otherwise the GPU's code would be a fifth of the install. The driver unpacks what it loads.
target_compile_options(gradus_cuda_device PRIVATE -Xfatbin=-compress-all)
if(GRADUS_WERROR)
  # A kernel that spills registers then fails the build too.
  target_compile_options(gradus_cuda_device PRIVATE --Werror=all-warnings -Xptxas=--warn-on-spills)
endif()
target_sources(gradus PRIVATE $<TARGET_OBJECTS:gradus_cuda_device>)
target_link_libraries(gradus PRIVATE CUDA::cudart_static)
