# A build on macOS, with Homebrew's libraries.
add_compile_definitions(_DARWIN_C_SOURCE)
set(adit_system_libraries iconv) # which is no part of the C library here

# Homebrew keeps these out of sight, since macOS has its own. Apple's curl is not built on OpenSSL,
# and its OpenCL headers are not Khronos's.
set(adit_homebrew "$ENV{HOMEBREW_PREFIX}")
if(NOT adit_homebrew)
  execute_process(COMMAND brew --prefix OUTPUT_VARIABLE adit_homebrew OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
foreach(formula curl openssl@3 opencl-headers)
  list(APPEND CMAKE_PREFIX_PATH "${adit_homebrew}/opt/${formula}")
endforeach()
set(CMAKE_FIND_FRAMEWORK NEVER)
