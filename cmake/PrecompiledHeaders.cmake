# Most of a small file's build goes into the headers that all files share, so those are compiled once. A
# compiler cache cannot keep what is built that way, and gains more over time. Only the first build of ./run
# cannot wait for that.

function(gradus_precompile target)
  if(GRADUS_NATIVE OR NOT CMAKE_CXX_COMPILER_LAUNCHER)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <cmath> <functional> <map> <memory>
                              <numeric> <optional> <span> <string> <vector> ${ARGN})
  endif()
endfunction()
