# Checks that Gradus, as a subproject, leaves its parent alone.

# Sets `result` to the CMAKE_ and BUILD_ variables that have a value, and this folder's flags.
function(list_settings result)
  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX "^(CMAKE|BUILD)_")
  # These say where CMake is reading, or come with any use of nvcc or of the install folders.
  list(FILTER names EXCLUDE REGEX "^CMAKE_(CURRENT_|PARENT_LIST|MATCH_|HAVE_LIBC|CUDA|INSTALL_.*DIR$)")
  foreach(name IN LISTS names)
    if(NOT "${${name}}" STREQUAL "")
      list(APPEND settings "${name}=${${name}}")
    endif()
  endforeach()
  foreach(name COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_OPTIONS)
    get_directory_property(value ${name})
    list(APPEND settings "${name}=${value}")
  endforeach()
  set(${result} "${settings}" PARENT_SCOPE)
endfunction()

macro(remember_settings)
  list_settings(settings_before)
endmacro()

function(check_that_gradus_kept_to_itself)
  list_settings(changed)
  list(REMOVE_ITEM changed ${settings_before})
  if(changed)
    message(FATAL_ERROR "Gradus changed its parent's settings: ${changed}")
  endif()

  foreach(property INTERFACE_COMPILE_DEFINITIONS INTERFACE_COMPILE_OPTIONS INTERFACE_LINK_OPTIONS)
    get_target_property(flags gradus::gradus ${property})
    # Plugins need these two, and they change no code.
    list(REMOVE_ITEM flags "-Wl,-z,nodelete" "-Wl,--export-dynamic-symbol=_Z*6gradus*")
    if(flags)
      message(FATAL_ERROR "Gradus passes flags on to its users: ${flags}")
    endif()
  endforeach()

  get_directory_property(folders DIRECTORY ${gradus_SOURCE_DIR} SUBDIRECTORIES)
  get_directory_property(targets DIRECTORY ${gradus_SOURCE_DIR} BUILDSYSTEM_TARGETS)
  list(FILTER targets EXCLUDE REGEX "^gradus")
  if(folders OR targets)
    message(FATAL_ERROR "Gradus builds more than its libraries: ${folders} ${targets}")
  endif()
endfunction()
