# Stand-ins for NVIDIA's driver and libraries, under their real names, each in a folder of its own.
function(nvidia_stand_in name version)
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
  add_library(stand_in_${name} SHARED ${ARGN})
  target_link_libraries(stand_in_${name} PRIVATE adit_core)
  set_target_properties(stand_in_${name} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION ${version} C_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/nvidia/${name}")
  add_dependencies(test_sparse stand_in_${name})
endfunction()

nvidia_stand_in(cuda 1 cuda.c cuda_unused.c)
nvidia_stand_in(cusparseLt 0 cusparselt.c)
nvidia_stand_in(cublas 13 cublas.c)
target_compile_definitions(test_sparse PRIVATE STAND_INS="${CMAKE_CURRENT_BINARY_DIR}/nvidia"
  DRIVER="$<TARGET_FILE:stand_in_cuda>" LIBRARY="$<TARGET_FILE:stand_in_cusparseLt>"
  CUBLAS="$<TARGET_FILE:stand_in_cublas>")

# Built as a user would build it: from the public headers and the shared library alone.
add_executable(example_sparse "${PROJECT_SOURCE_DIR}/examples/sparse.c")
target_link_libraries(example_sparse PRIVATE libadit)
set_target_properties(example_sparse PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
