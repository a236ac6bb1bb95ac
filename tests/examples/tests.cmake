# Built as a user would build it: from the public headers and the shared library alone.
add_executable(example_share "${PROJECT_SOURCE_DIR}/examples/share.c")
target_link_libraries(example_share PRIVATE libadit)
set_target_properties(example_share PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
