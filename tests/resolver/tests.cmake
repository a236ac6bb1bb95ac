# For LD_PRELOAD. It is built without sanitizers, since it is loaded before their run-time library.
add_library(standin_resolver MODULE ${CMAKE_CURRENT_LIST_DIR}/resolver.c)
set_target_properties(standin_resolver PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS ""
  C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/standin")
