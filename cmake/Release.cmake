# What a build with one of toolchains/ adds. Those bring the bundled libraries, in ADIT_LIBRARIES.

# Kernels from nvcc 12 load on drivers from 525 on, and reach back to Pascal; from 13, neither.
if(ADIT_CUDA AND NOT ADIT_NVCC)
  adit_release_folder(ADIT_RELEASE_CUDA ../get-nvcc.sh)
  set(ADIT_NVCC "${ADIT_RELEASE_CUDA}/bin/nvcc")
endif()

if(NOT WIN32)
  add_link_options(-Wl,--gc-sections,-z,relro,-z,now)
endif()
if(NOT ADIT_TESTS)
  add_link_options(-s)
endif()

unset(DEPS_FOUND CACHE) # an update of a library moves ADIT_LIBRARIES
file(REMOVE_RECURSE "${PROJECT_BINARY_DIR}/licences")
file(COPY "${ADIT_LIBRARIES}/licences" DESTINATION "${PROJECT_BINARY_DIR}")
if(WIN32) # MinGW-w64's start-up code, printf and threads are linked in too
  file(COPY /usr/share/doc/mingw-w64-common/copyright
       DESTINATION "${PROJECT_BINARY_DIR}/licences/mingw-w64")
endif()
