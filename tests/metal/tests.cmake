# The Metal back end against a stand-in for Apple's libraries; e2e/test_metal*.py run it.
if(APPLE) # which has the real ones
  add_executable(metal_contract metal/contract.c)
  target_link_libraries(metal_contract PRIVATE adit_core)
  add_test(NAME metal_contract COMMAND metal_contract sound)
  add_test(NAME exact_hits_metal COMMAND exact_hits metal)
endif()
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

# adit with darwin.c. If that lacks a function, the linker takes linux.c too, and fails on the rest.
add_executable(adit-darwin ../src/cli/main.c ../src/os/darwin.c metal/darwin/system.c)
target_include_directories(adit-darwin PRIVATE metal/darwin)
set_source_files_properties(../src/os/darwin.c PROPERTIES COMPILE_OPTIONS "${ADIT_WARNINGS}")
target_link_libraries(adit-darwin PRIVATE adit_app -Wl,--wrap=adit_dynlib_load,--wrap=popen)
set_target_properties(adit-darwin PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/metal")
