# `cpack` in the build folder makes a Debian package of the install.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Gradus maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Tensors, automatic differentiation and neural networks for C++20.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_NAME libgradus-dev)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)

if(BUILD_SHARED_LIBS)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
else()
  set(depends g++ libfmt-dev libhwy-dev ${gradus_format_packages})
  list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
  if(has_distributed)
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS libopenmpi-dev)
  endif()
  if(GRADUS_CUDA) # Linking needs the toolkit, but many install it without apt.
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS cuda-toolkit-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR})
  endif()
endif()

include(CPack)
