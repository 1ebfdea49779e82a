target_link_libraries(io_tests PRIVATE ${gradus_format_libraries})
