cmake_minimum_required(VERSION 3.18)
project(adit VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "No-fee GPU miner for Ergo and Neptune Cash, and a check that a card computes correctly")

option(ADIT_CUDA "Compile the CUDA kernels if nvcc is found" ON)
set(ADIT_CUDA_ARCHS native CACHE STRING "Compute capabilities to compile for: native, all, or a list")
option(ADIT_TESTS "Build the tests" OFF)
option(ADIT_WERROR "Treat warnings in src/ as errors" OFF)
set(ADIT_SANITIZE "" CACHE STRING "A list for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

include(GNUInstallDirs)
if(ADIT_LIBRARIES)
  include(cmake/Release.cmake)
endif()
if(APPLE)
  include(cmake/Mac.cmake)
endif()
include(cmake/Dependencies.cmake)
include(cmake/Kernels.cmake)

add_compile_definitions(_POSIX_C_SOURCE=200809L _DEFAULT_SOURCE ADIT_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -fstack-protector-strong "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
if(ADIT_TESTS)
  add_compile_definitions(ADIT_ASSERTIONS)
endif()
if(ADIT_SANITIZE)
  add_compile_options(-g -fsanitize=${ADIT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ADIT_SANITIZE})
endif()
if(WIN32)
  include(cmake/Windows.cmake)
endif()

set(ADIT_WARNINGS -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla)
if(ADIT_WERROR)
  list(APPEND ADIT_WARNINGS -Werror)
endif()

# Sets `out` to the C files under the given folders of src/.
function(adit_sources out)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/src/")
  file(GLOB folders ${ARGN})
  list(TRANSFORM folders APPEND "/*.c")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folders})
  set(${out} ${files} PARENT_SCOPE)
endfunction()

# Devices and algorithms. Needs nothing but the C library.
adit_sources(core_sources base os log device sparse search coins/*/search)
# A file of os/ that is named for a system is built only there.
set(system_files_Linux "posix|linux")
set(system_files_Darwin "posix|darwin")
set(system_files_Windows "windows")
set(foreign ${core_sources})
list(FILTER foreign INCLUDE REGEX "/src/os/(posix|linux|darwin|windows)[^/]*$")
list(FILTER foreign EXCLUDE REGEX "/src/os/(${system_files_${CMAKE_SYSTEM_NAME}})[^/]*$")
list(REMOVE_ITEM core_sources "" ${foreign})
add_library(adit_core STATIC ${core_sources})
target_include_directories(adit_core SYSTEM PUBLIC "${PROJECT_BINARY_DIR}/khronos")
target_include_directories(adit_core PUBLIC src include)
target_compile_options(adit_core PRIVATE ${ADIT_WARNINGS})
target_link_libraries(adit_core PUBLIC Threads::Threads m ${CMAKE_DL_LIBS} ${adit_system_libraries})

# The rest of the program, as a library so that tests can link it.
adit_sources(app_sources net source engine report check bench coins cli)
list(REMOVE_ITEM app_sources ${core_sources})
list(FILTER app_sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(adit_app STATIC ${app_sources})
target_compile_options(adit_app PRIVATE ${ADIT_WARNINGS})
target_link_libraries(adit_app PUBLIC adit_core adit_dependencies)
target_sources(adit_app INTERFACE ${adit_program_objects})

add_executable(adit src/cli/main.c)
target_compile_options(adit PRIVATE ${ADIT_WARNINGS})
target_link_libraries(adit PRIVATE adit_app)

# The public library: each public.c implements one header of include/adit/.
set(public_sources ${core_sources})
list(FILTER public_sources INCLUDE REGEX "/public\\.c$")
add_library(libadit SHARED ${public_sources})
target_include_directories(libadit INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(libadit PRIVATE adit_core)
set_target_properties(libadit PROPERTIES OUTPUT_NAME adit VERSION ${PROJECT_VERSION} SOVERSION 0
                      DEFINE_SYMBOL ADIT_EXPORTING)

# A folder with kernels or other files to embed lists them in its embed.cmake.
file(GLOB_RECURSE embed_lists CONFIGURE_DEPENDS src/*/embed.cmake)
foreach(embed_list ${embed_lists})
  include(${embed_list})
endforeach()

include(cmake/Install.cmake)

if(ADIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
