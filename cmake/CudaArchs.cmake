# Chooses the compute capabilities that the CUDA kernels are compiled for.

# Machine code also runs on later cards of its major number, so 86 serves 87 and 89 too.
set(adit_release_archs 61 70 75 80 86 90 100 120)
set(adit_common_arch 75) # the oldest that every nvcc from 11 on knows

# Sets `out` to the best of `known` for each card in this machine. Without a card that is the
# common one.
function(adit_native_archs out known)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE answer RESULT_VARIABLE failed ERROR_QUIET TIMEOUT 20)
  set(cards "")
  if(NOT failed)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${answer}")
    string(REPLACE "." "" cards "${cards}")
  endif()
  list(GET adit_release_archs 0 oldest)
  list(SORT known COMPARE NATURAL ORDER DESCENDING)
  set(archs "")
  foreach(card ${cards})
    foreach(arch ${known})
      if(arch LESS_EQUAL card AND arch GREATER_EQUAL oldest)
        list(APPEND archs ${arch})
        break()
      endif()
    endforeach()
  endforeach()
  if(NOT archs)
    set(archs ${adit_common_arch})
  endif()
  set(${out} ${archs} PARENT_SCOPE)
endfunction()

# Sets `out` to those of `wanted` that this nvcc knows, oldest first. `wanted` is "native", "all"
# or a list of numbers.
function(adit_cuda_archs out nvcc wanted)
  execute_process(COMMAND "${nvcc}" --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  if(wanted STREQUAL "native")
    adit_native_archs(wanted "${known}")
  elseif(wanted STREQUAL "all")
    set(wanted ${adit_release_archs})
  elseif(NOT wanted MATCHES "^[0-9]+(;[0-9]+)*$")
    message(FATAL_ERROR "ADIT_CUDA_ARCHS must be native, all, or a list such as \"86;89\".")
  endif()
  set(archs "")
  foreach(arch ${wanted})
    if(arch IN_LIST known AND NOT arch IN_LIST archs)
      list(APPEND archs ${arch})
    endif()
  endforeach()
  list(SORT archs COMPARE NATURAL)
  set(${out} ${archs} PARENT_SCOPE)
endfunction()
