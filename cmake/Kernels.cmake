# Compiles kernels and embeds them, and other files, in the program.

include(${CMAKE_CURRENT_LIST_DIR}/CudaArchs.cmake)

option(ADIT_NEED_CUDA "Fail unless the CUDA kernels can be compiled" OFF)

if(ADIT_CUDA)
  find_program(ADIT_NVCC nvcc HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
endif()

set(adit_archs "")
if(ADIT_CUDA AND ADIT_NVCC)
  adit_cuda_archs(adit_archs "${ADIT_NVCC}" "${ADIT_CUDA_ARCHS}")
endif()
set(cuda_major 0)
set(cuda_oldest 0)
if(adit_archs)
  execute_process(COMMAND ${ADIT_NVCC} --version OUTPUT_VARIABLE version)
  string(REGEX REPLACE ".*release ([0-9]+).*" "\\1" cuda_major "${version}")
  list(GET adit_archs 0 cuda_oldest)
  if(ADIT_CUDA_ARCHS STREQUAL "native" AND cuda_oldest GREATER adit_common_arch)
    set(cuda_oldest ${adit_common_arch}) # a card that is added later still runs through CUDA
  endif()
  string(REPLACE ";" ", sm_" shown "${adit_archs}")
  message(STATUS "CUDA kernels: sm_${shown}, and PTX for other cards from sm_${cuda_oldest} on")
elseif(ADIT_NEED_CUDA)
  message(FATAL_ERROR "ADIT_NEED_CUDA is on, but the CUDA kernels cannot be compiled. That takes "
                      "ADIT_CUDA=ON, and nvcc 11.2 or later on PATH or under CUDA_HOME.")
elseif(ADIT_CUDA)
  message(NOTICE "nvcc 11.2 or later was not found: building without CUDA kernels. "
                 "NVIDIA cards will run through OpenCL.")
endif()

set_property(SOURCE src/device/cuda/discovery.c PROPERTY COMPILE_DEFINITIONS
             ADIT_CUDA_MAJOR=${cuda_major} ADIT_CUDA_OLDEST=${cuda_oldest})

set(adit_generated "${PROJECT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${adit_generated}")

# adit_kernels(<target> <name> <file> [CUDA_ONLY] [MIN_ARCH <n>] [PTX_ONLY] [DEFINES <x=y>...])
#
# Adds `const adit_image adit_image_<name>` (device/kernel/image.h) to the target. <file> is written in
# the dialect of device/kernel/dialect.h; it is compiled for CUDA here, and its text, with the files it
# includes, is kept for OpenCL. PTX_ONLY embeds PTX text in place of machine code.
function(adit_kernels target name file)
  cmake_parse_arguments(PARSE_ARGV 3 arg "CUDA_ONLY;PTX_ONLY" "MIN_ARCH" "DEFINES")
  get_filename_component(file "${file}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_LIST_DIR}")
  adit_read_includes("${file}" inputs)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})

  set(archs "")
  foreach(arch ${adit_archs})
    if(NOT arg_MIN_ARCH OR arch GREATER_EQUAL arg_MIN_ARCH)
      list(APPEND archs ${arch})
    endif()
  endforeach()
  set(oldest ${cuda_oldest})
  if(arg_MIN_ARCH AND arg_MIN_ARCH GREATER oldest)
    set(oldest ${arg_MIN_ARCH})
  endif()

  set(binary "")
  if(adit_archs)
    set(binary "${adit_generated}/${name}.cuda")
    if(arg_PTX_ONLY)
      set(flags -ptx -arch=compute_${oldest})
    else()
      set(flags -fatbin -Xfatbin -compress-all -gencode=arch=compute_${oldest},code=compute_${oldest})
      foreach(arch ${archs})
        list(APPEND flags -gencode=arch=compute_${arch},code=sm_${arch})
      endforeach()
    endif()
    set(defines ${arg_DEFINES})
    list(TRANSFORM defines PREPEND -D)
    string(JOIN " " flags -x cu -O3 ${flags} ${defines})
    set(script "${PROJECT_SOURCE_DIR}/cmake/CompileCuda.cmake")
    add_custom_command(OUTPUT "${binary}" DEPENDS ${inputs} "${script}" VERBATIM
      COMMENT "Compiling CUDA kernels ${name}"
      COMMAND ${CMAKE_COMMAND} -DNVCC=${ADIT_NVCC} -DFLAGS=${flags} -DROOT=${adit_include_root}
              -DSOURCE=${file} -DOUTPUT=${binary} -P "${script}")
  endif()

  set(text "${file}")
  if(arg_CUDA_ONLY)
    set(text "")
  endif()
  string(REPLACE ";" " " defines "${arg_DEFINES}")
  adit_generate(${target} ${name} "${binary};${inputs}"
                -DBINARY=${binary} -DTEXT=${text} -DDEFINES=${defines})
endfunction()

# adit_embed(<target> <name> <file>) adds `const adit_blob adit_blob_<name>` (base/blob.h).
function(adit_embed target name file)
  get_filename_component(file "${file}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_LIST_DIR}")
  adit_generate(${target} ${name} "${file}" -DBLOB=${file})
endfunction()

function(adit_generate target name inputs)
  set(script "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake")
  set(output "${adit_generated}/${name}.c")
  add_custom_command(OUTPUT "${output}" DEPENDS ${inputs} "${script}" VERBATIM
    COMMENT "Embedding ${name}"
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${output} ${ARGN} -P "${script}")
  target_sources(${target} PRIVATE "${output}")
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/Includes.cmake)
