# x86-64 Linux from glibc 2.17 on, with the build machine's gcc and the bundled libraries.
include("${CMAKE_CURRENT_LIST_DIR}/Bundled.cmake")
adit_release_folder(ADIT_SYSROOT sysroot.sh)
adit_use_bundled_libraries(linux)

set(CMAKE_C_COMPILER gcc)
set(CMAKE_SYSROOT "${ADIT_SYSROOT}")
# Without -B, gcc takes its own glibc's start files and libraries first. _BSD_SOURCE is the old name
# of _DEFAULT_SOURCE.
set(CMAKE_C_FLAGS_INIT "-B\"${ADIT_SYSROOT}/usr/lib64\" -D_BSD_SOURCE")
