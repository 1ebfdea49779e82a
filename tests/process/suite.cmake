# Built as the manual says. With a static Gradus it holds a second copy of the library.
add_library(test_plugin MODULE process/plugin/plugin.cpp)
set_target_properties(test_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(test_plugin PRIVATE gradus::gradus)
add_dependencies(process_tests test_plugin)
target_compile_definitions(process_tests PRIVATE PLUGIN="$<TARGET_FILE:test_plugin>")
target_link_libraries(process_tests PRIVATE ${CMAKE_DL_LIBS})
