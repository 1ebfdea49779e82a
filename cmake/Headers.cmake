# All code writes <gradus/nn/layers/linear.h>, though the folders stand at the top of the repository.

set(gradus_include_dir ${PROJECT_BINARY_DIR}/include)

# Links each of the given files and folders into include/gradus/ in the build tree.
function(gradus_link_headers)
  file(MAKE_DIRECTORY ${gradus_include_dir}/gradus)
  foreach(entry IN LISTS ARGN)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${entry} ${gradus_include_dir}/gradus/${entry} SYMBOLIC)
  endforeach()
endfunction()
