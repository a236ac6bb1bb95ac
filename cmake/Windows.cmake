# What a build for Windows adds, with MinGW-w64.
enable_language(RC)

add_compile_definitions(WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00 NTDDI_VERSION=0x0A000007)
include_directories(SYSTEM "${PROJECT_SOURCE_DIR}/src/os/windows_headers")
# gcc cannot align Windows' stack beyond 16 bytes, yet spills AVX registers as though it had.
add_compile_options("SHELL:-include \"${PROJECT_SOURCE_DIR}/src/os/libc.h\""
                    -Wa,-muse-unaligned-vector-move)
add_compile_options(-Wno-float-conversion) # which MinGW's isnan() sets off
add_link_options(-Wl,--stack,8388608,--no-insert-timestamp)
set(adit_system_libraries ws2_32 bcrypt crypt32)

# CTest runs programs through this script, which tests/windows writes.
set(CMAKE_CROSSCOMPILING_EMULATOR "${PROJECT_BINARY_DIR}/wine")

# Every program needs the manifest, which makes its paths UTF-8.
configure_file("${PROJECT_SOURCE_DIR}/packaging/windows/adit.rc.in" adit.rc @ONLY)
add_library(adit_resources OBJECT "${PROJECT_BINARY_DIR}/adit.rc")
set_target_properties(adit_resources PROPERTIES COMPILE_OPTIONS "" COMPILE_DEFINITIONS "")
set(adit_program_objects $<TARGET_OBJECTS:adit_resources>)
