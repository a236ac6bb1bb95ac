# For the toolchain files: lets CMake and pkg-config find the bundled libraries and none of the
# build machine's.

# Sets `name` to the folder that a script of scripts/release/ prints. CMake reads a toolchain file
# again for each trial compilation, so the answer is kept in the environment.
function(adit_release_folder name script)
  if(NOT DEFINED ENV{${name}})
    execute_process(COMMAND "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../scripts/release/${script}" ${ARGN}
                    RESULT_VARIABLE failed OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(failed)
      message(FATAL_ERROR "scripts/release/${script} failed; the cause is above")
    endif()
    set(ENV{${name}} "${folder}")
  endif()
  set(${name} "$ENV{${name}}" PARENT_SCOPE)
endfunction()

# Sets ADIT_LIBRARIES to their prefix, and builds them if the cache lacks them.
macro(adit_use_bundled_libraries target)
  adit_release_folder(ADIT_LIBRARIES libraries.sh ${target})
  set(ENV{PKG_CONFIG_LIBDIR} "${ADIT_LIBRARIES}/lib/pkgconfig")
  unset(ENV{PKG_CONFIG_PATH})
  list(APPEND CMAKE_FIND_ROOT_PATH "${ADIT_LIBRARIES}")
  set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
  set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
  set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
  set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
endmacro()
