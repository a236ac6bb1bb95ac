# Script mode: has NVCC compile SOURCE to OUTPUT with FLAGS, unless some build folder already has.
# ROOT is the folder from which `#include "..."` names its files.
#
# A result is kept under a hash of the compiler's version, the flags and the text. No path goes into
# that, so checkouts share results. A cache that cannot be written is done without.
cmake_minimum_required(VERSION 3.18)

if(NOT DEFINED CACHE_BYTES)
  set(CACHE_BYTES 268435456)
endif()
if("$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(cache "$ENV{HOME}/.cache/adit/kernels")
else()
  set(cache "$ENV{XDG_CACHE_HOME}/adit/kernels")
endif()

# Sets `out` to a hash of the file's text, with each included file's hash in place of its name.
function(hash_text out file)
  file(READ "${file}" text)
  string(REGEX MATCHALL "#include \"[^\"]+\"" lines "${text}")
  foreach(line ${lines})
    string(REGEX REPLACE "#include \"(.+)\"" "\\1" name "${line}")
    hash_text(included "${ROOT}/${name}")
    string(REPLACE "${line}" "#include ${included}" text "${text}")
  endforeach()
  string(SHA256 hash "${text}")
  set(${out} ${hash} PARENT_SCOPE)
endfunction()

# Runs `cmake -E`, and sets `failed`. The file() command would stop the build instead.
macro(attempt)
  execute_process(COMMAND "${CMAKE_COMMAND}" -E ${ARGN} RESULT_VARIABLE failed ERROR_QUIET)
endmacro()

# Removes the results that were used longest ago, until the rest fit in CACHE_BYTES.
function(trim_cache)
  file(GLOB names RELATIVE "${cache}" "${cache}/*.cuda")
  set(by_age "")
  foreach(name ${names})
    file(TIMESTAMP "${cache}/${name}" used "%s")
    list(APPEND by_age "${used}/${name}")
  endforeach()
  list(SORT by_age COMPARE NATURAL ORDER DESCENDING)
  list(TRANSFORM by_age REPLACE ".*/" "")
  set(total 0)
  foreach(name ${by_age})
    file(SIZE "${cache}/${name}" size)
    math(EXPR total "${total} + ${size}")
    if(total GREATER CACHE_BYTES)
      attempt(rm -f "${cache}/${name}")
    endif()
  endforeach()
endfunction()

# Writers take turns. Readers need not wait, since a result gets its name only when it is whole.
function(keep result)
  attempt(make_directory "${cache}")
  attempt(touch "${cache}/lock")
  if(NOT failed)
    file(LOCK "${cache}/lock" GUARD FUNCTION TIMEOUT 20 RESULT_VARIABLE failed)
  endif()
  if(NOT failed)
    attempt(copy "${OUTPUT}" "${cache}/partial")
  endif()
  if(NOT failed)
    attempt(rename "${cache}/partial" "${result}")
    trim_cache()
  endif()
endfunction()

# A driver refuses PTX that is marked as newer than itself, whatever it holds. The first version of
# a series is known to every driver that takes the machine code, and knows every card up to sm_80.
function(backdate_ptx)
  if(NOT FLAGS MATCHES "-ptx")
    return()
  endif()
  file(READ "${OUTPUT}" ptx)
  string(REGEX REPLACE "\n\\.version ([0-9]+)\\.[0-9]+\n(\\.target sm_([67][0-9]|80)\n)"
         "\n.version \\1.0\n\\2" ptx "${ptx}")
  file(WRITE "${OUTPUT}" "${ptx}")
endfunction()

execute_process(COMMAND "${NVCC}" --version OUTPUT_VARIABLE version)
hash_text(text "${SOURCE}")
string(SHA256 key "${version} $ENV{NVCC_PREPEND_FLAGS} ${FLAGS} $ENV{NVCC_APPEND_FLAGS} ${text}")
set(result "${cache}/${key}.cuda")

attempt(copy "${result}" "${OUTPUT}")
if(NOT failed)
  attempt(touch_nocreate "${result}" "${OUTPUT}")
  backdate_ptx()
  return()
endif()

separate_arguments(FLAGS)
execute_process(COMMAND "${NVCC}" ${FLAGS} --threads 0 -Wno-deprecated-gpu-targets -I "${ROOT}"
                        -o "${OUTPUT}" "${SOURCE}" RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "nvcc could not compile ${SOURCE}")
endif()
hash_text(text_now "${SOURCE}")
if(text_now STREQUAL text) # or it was edited meanwhile
  keep("${result}")
endif()
backdate_ptx()
