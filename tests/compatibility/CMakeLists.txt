# Each folder holds programs that use all of the public API which that release added. They stand for
# the programs that users have written: edit one only for a break that CHANGELOG.md lists. New API gets new
# programs, in the folder of the release that brings it.

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
if(NOT TARGET gradus::distributed)
  list(FILTER programs EXCLUDE REGEX distributed)
endif()

foreach(program IN LISTS programs)
  string(REGEX REPLACE "(.*)/(.*).cpp" "compatibility_\\1_\\2" name ${program})
  add_executable(${name} ${program})
  target_link_libraries(${name} PRIVATE gradus::gradus fmt::fmt)
  if(name MATCHES distributed)
    target_link_libraries(${name} PRIVATE gradus::distributed)
  endif()
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS compatibility ENVIRONMENT "${test_environment}")
endforeach()
