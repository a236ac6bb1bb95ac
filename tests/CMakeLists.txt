# unit/ mirrors src/. Each test_*.c is one cmocka program; the C files at its top serve them all.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS unit/test_*.c)
file(GLOB unit_support CONFIGURE_DEPENDS unit/*.c)
file(GLOB extra_tests CONFIGURE_DEPENDS */tests.cmake)
if(APPLE) # the others need Linux's system calls, or its loader
  list(FILTER unit_tests EXCLUDE REGEX "/(sensors|controls)/|_(cgroup|discovery|opencl_listing|sparse)\\.c$")
  list(FILTER extra_tests INCLUDE REGEX "/(kernels|metal|small)/tests\\.cmake$")
endif()

add_library(unit_support STATIC ${unit_support})
target_include_directories(unit_support PUBLIC unit)
target_link_libraries(unit_support PUBLIC adit_app PkgConfig::CMOCKA)

foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE unit_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES
                       ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache")
  if(name MATCHES "_search$|_table_cache$|_check_faults$")
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK pocl) # builds in one cache can collide
  elseif(name MATCHES "^test_gpu_")
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON) # they fill the card's memory
  endif()
endforeach()

# A folder of tests that needs more than that describes it in its own tests.cmake.
foreach(extra ${extra_tests})
  include(${extra})
endforeach()
