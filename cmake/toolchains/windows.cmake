# x86-64 Windows 10 and 11, with MinGW-w64 and the bundled libraries. CTest runs programs in wine.
include("${CMAKE_CURRENT_LIST_DIR}/Bundled.cmake")
adit_use_bundled_libraries(windows)

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
list(APPEND CMAKE_FIND_ROOT_PATH /usr/x86_64-w64-mingw32)
set(CMAKE_CROSSCOMPILING_EMULATOR "${CMAKE_CURRENT_LIST_DIR}/../../scripts/release/wine.sh")

# Or the result would need MinGW's DLLs for threads and for the stack protector.
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-static -fstack-protector-strong")
endforeach()
