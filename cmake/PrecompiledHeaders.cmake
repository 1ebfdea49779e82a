# Most of a small file's build goes into the headers that all files share, so those are compiled once.

function(gradus_precompile target)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <cmath> <functional> <map> <memory>
                            <numeric> <optional> <span> <string> <vector> ${ARGN})
endfunction()
