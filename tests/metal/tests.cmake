# The Metal back end against a stand-in for Apple's libraries; e2e/test_metal.py runs all of it.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

file(GLOB stand_in_sources CONFIGURE_DEPENDS metal/stand_in/*.c)
add_library(stand_in_metal MODULE ${stand_in_sources})
target_compile_definitions(stand_in_metal PRIVATE
  COMPILER="${CMAKE_CURRENT_LIST_DIR}/stand_in/compile.py")
target_compile_options(stand_in_metal PRIVATE -Wno-unused-parameter -fno-sanitize=all)
target_link_libraries(stand_in_metal PRIVATE Threads::Threads ${CMAKE_DL_LIBS} -Wl,--no-as-needed m)
set_target_properties(stand_in_metal PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/metal")

# Each of these has locate.c in place of the back end's own, and so loads the stand-in.
function(adit_on_stand_in name library)
  add_executable(${name} metal/locate.c ${ARGN})
  target_link_libraries(${name} PRIVATE ${library})
  add_dependencies(${name} stand_in_metal)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/metal")
endfunction()

adit_on_stand_in(adit-mac adit_app ../src/cli/main.c)
adit_on_stand_in(adit-mac-small adit_app ../src/cli/main.c metal/schedule.c)
adit_on_stand_in(metal_source adit_core metal/source.c)
adit_on_stand_in(metal_hits adit_core kernels/exact_hits.c kernels/tip5_edges.c)
adit_on_stand_in(metal_contract adit_core metal/contract.c)
adit_on_stand_in(metal_misuse adit_core metal/misuse.c)
