# The libraries, their public headers, and packages for CMake and pkg-config. No installed file
# holds the prefix, so the whole folder can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(GRADUS_NATIVE)
  message(FATAL_ERROR " An install must run on other machines, so GRADUS_NATIVE needs GRADUS_INSTALL=OFF.")
endif()

set(libraries gradus)
set(folders ${gradus_folders})
set(has_distributed OFF)
if(TARGET gradus_distributed)
  list(APPEND libraries gradus_distributed)
  list(APPEND folders distributed)
  set(has_distributed ON)
  set_target_properties(gradus_distributed PROPERTIES EXPORT_NAME distributed INSTALL_RPATH $ORIGIN)
endif()

# A header is private exactly when its path has kernels/ or internal/.
list(TRANSFORM folders APPEND /*.h)
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folders})
list(FILTER public_headers EXCLUDE REGEX "^kernels/|/internal/")
list(APPEND public_headers gradus.h)
foreach(header IN LISTS public_headers)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gradus/${folder})
endforeach()
install(TARGETS ${libraries} EXPORT gradusTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES tools/gradus_gdb.py DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/gradus)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/gradus RENAME copyright)
# pocketfft's licence, which opens its header, must go with a binary.
file(READ ${GRADUS_POCKETFFT}/pocketfft_hdronly.h pocketfft LIMIT 8192)
string(FIND "${pocketfft}" "*/" notice_end)
string(SUBSTRING "${pocketfft}" 0 ${notice_end} notice)
file(CONFIGURE OUTPUT copyright.pocketfft CONTENT "${notice}*/\n" @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/copyright.pocketfft DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/gradus)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gradus)
install(EXPORT gradusTargets NAMESPACE gradus:: DESTINATION ${package_dir})
configure_file(cmake/gradusConfig.cmake.in gradusConfig.cmake @ONLY)
write_basic_package_version_file(gradusConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/gradusConfig.cmake ${PROJECT_BINARY_DIR}/gradusConfigVersion.cmake
              cmake/FormatLibraries.cmake DESTINATION ${package_dir})

# Installs the pkg-config file of a library. A static one brings the packages that it requires and
# the linker flags after those to the user's link line.
function(gradus_install_pc library name description)
  cmake_parse_arguments(pc "" "" "REQUIRES;STATIC_REQUIRES;STATIC_LIBS" ${ARGN})
  set(pc_LIBS -l${library})
  if(NOT BUILD_SHARED_LIBS)
    list(APPEND pc_REQUIRES ${pc_STATIC_REQUIRES})
    list(APPEND pc_LIBS ${pc_STATIC_LIBS})
  endif()
  list(JOIN pc_REQUIRES " " requires)
  list(JOIN pc_LIBS " " libs)
  file(RELATIVE_PATH includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/gradus.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# pkg-config would escape the stars in these options, so the linker reads them from a file.
string(REPLACE "-Wl," "" link_options "${gradus_link_options}")
string(REGEX REPLACE "[;,]" " " link_options "${link_options}")
file(CONFIGURE OUTPUT gradus.link CONTENT "${link_options}\n")
install(FILES ${PROJECT_BINARY_DIR}/gradus.link DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(runtimes -pthread [[-Wl,@${pcfiledir}/gradus.link]])
if(GRADUS_CUDA)
  list(APPEND runtimes -L${CUDAToolkit_LIBRARY_DIR} -lcudart_static -ldl -lrt)
endif()
gradus_install_pc(gradus gradus "${PROJECT_DESCRIPTION}"
                  STATIC_REQUIRES fmt libhwy ${gradus_format_modules} STATIC_LIBS ${runtimes})
if(has_distributed)
  gradus_install_pc(gradus_distributed gradus-distributed "Data-parallel training for Gradus"
                    REQUIRES gradus STATIC_LIBS ${MPI_CXX_LIBRARIES})
endif()
