# The tests in a build for Windows, which run under wine. This file comes after the other folders',
# and adapts their targets.
if(NOT WIN32)
  return()
endif()
set(here "${CMAKE_CURRENT_LIST_DIR}")

# Leaves a target out of the build. Its test, if it has one, only gives the reason.
function(not_on_windows name reason)
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  if(TEST ${name})
    set_tests_properties(${name} PROPERTIES DISABLED ON)
    add_test(NAME why_not_${name} COMMAND "${CMAKE_COMMAND}" -E echo "skipped: ${name} ${reason}")
  endif()
endfunction()

not_on_windows(test_assert "needs fork()")
foreach(name test_autolykos_host_table_cache test_autolykos_scarce_table_cache
             test_autolykos_shared_table_cache test_autolykos_table_cache)
  not_on_windows(${name} "is slow under wine, and nothing in it differs by system")
endforeach()
not_on_windows(test_cgroup "is of Linux's control groups")
not_on_windows(test_connections "replaces getaddrinfo(), as only an ELF program can")
not_on_windows(test_log "needs POSIX's regular expressions, modes and limits; see test_windows")
not_on_windows(test_opencl_listing "is of a forked child")
not_on_windows(standin_resolver "is for LD_PRELOAD")
not_on_windows(standin_sysfs "is for LD_PRELOAD")
not_on_windows(standin_opencl_layer "is built for Linux, below")

add_library(unit_posix OBJECT "${here}/posix.c")
target_include_directories(unit_posix PRIVATE "${here}/include" unit ../src)
target_link_libraries(unit_posix PRIVATE PkgConfig::CMOCKA)
target_sources(unit_support INTERFACE $<TARGET_OBJECTS:unit_posix>)
target_include_directories(unit_support PUBLIC "${here}/include")
target_compile_definitions(unit_support PUBLIC _FILE_OFFSET_BITS=64)
target_compile_options(unit_support PUBLIC "SHELL:-include \"${here}/posix.h\"")

add_executable(test_windows "${here}/test_windows.c")
target_link_libraries(test_windows PRIVATE unit_support)
add_dependencies(test_windows adit standin_nvml)
target_compile_definitions(test_windows PRIVATE ADIT="$<TARGET_FILE:adit>"
                           SOME_DLL="$<TARGET_FILE:standin_nvml>")
add_test(NAME test_windows COMMAND test_windows)

# The stand-ins, under the names that NVIDIA's libraries have on Windows.
set_target_properties(stand_in_cuda PROPERTIES PREFIX "" OUTPUT_NAME nvcuda)
set_target_properties(stand_in_cusparseLt PROPERTIES PREFIX "")
set_target_properties(stand_in_cublas PROPERTIES PREFIX "" OUTPUT_NAME cublas64_13)
set_target_properties(standin_nvml PROPERTIES PREFIX "" OUTPUT_NAME nvml SUFFIX .dll)
foreach(name cuda cusparseLt cublas)
  set_target_properties(stand_in_${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/nvidia/${name}")
endforeach()
set_property(TEST test_sparse test_sensors APPEND PROPERTY ENVIRONMENT # see wine.in
             "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/nvidia/cuda:${PROJECT_BINARY_DIR}/standin")
target_compile_definitions(standin_nvml PRIVATE NO_OLDNAMES) # such as tell()
# A DLL exports no weak function, so here the first definition wins.
set_property(SOURCE nvidia/cuda_unused.c PROPERTY COMPILE_DEFINITIONS weak=used)
target_link_options(stand_in_cuda PRIVATE -Wl,--allow-multiple-definition)

# wine passes OpenCL's calls on to Linux's loader, and that to its layers.
set(layer "${PROJECT_BINARY_DIR}/standin/libstandin_opencl_layer.so")
add_custom_command(OUTPUT "${layer}" DEPENDS standin/opencl_layer.c standin_nvml VERBATIM
  COMMAND cc -shared -fPIC -I "${PROJECT_SOURCE_DIR}/src" -o "${layer}"
          "${CMAKE_CURRENT_SOURCE_DIR}/standin/opencl_layer.c")

set(prefix "${PROJECT_BINARY_DIR}/prefix")
add_custom_command(OUTPUT "${prefix}/dosdevices/c:" DEPENDS "${here}/make-prefix.sh" VERBATIM
  COMMAND "${here}/make-prefix.sh" "${prefix}" $<TARGET_FILE:stand_in_cuda> $<TARGET_FILE:standin_nvml>)
add_custom_target(for_wine ALL DEPENDS "${layer}" "${prefix}/dosdevices/c:")

# Beside each program of the end-to-end tests goes a script that runs it, under its name on Linux.
find_program(ADIT_WINE NAMES wine64 wine PATHS /usr/lib/wine REQUIRED)
configure_file("${here}/wine.in" "${PROJECT_BINARY_DIR}/wine" @ONLY)
foreach(program adit adit-small adit-toy tests/example_share tests/example_sparse)
  configure_file("${here}/program.in" "${PROJECT_BINARY_DIR}/${program}" @ONLY)
endforeach()
