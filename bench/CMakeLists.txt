find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bench ${sources})
target_include_directories(bench PRIVATE .)
target_link_libraries(bench PRIVATE gradus::gradus benchmark::benchmark fmt::fmt hwy::hwy)

add_executable(loading loading/loading.cpp image_models.cpp)
target_include_directories(loading PRIVATE .)
target_link_libraries(loading PRIVATE gradus::gradus fmt::fmt)

if(GRADUS_DISTRIBUTED)
  add_executable(bench_data_parallel distributed/data_parallel.cpp image_models.cpp)
  target_include_directories(bench_data_parallel PRIVATE .)
  target_link_libraries(bench_data_parallel PRIVATE gradus::distributed fmt::fmt)
endif()
