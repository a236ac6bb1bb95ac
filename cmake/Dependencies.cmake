# Defines adit_dependencies: libevent, libcurl with OpenSSL, and jansson.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(DEPS REQUIRED libcurl>=7.81 libevent_extra libevent_core>=2.1 openssl jansson)

add_library(adit_dependencies INTERFACE)
target_include_directories(adit_dependencies SYSTEM INTERFACE ${DEPS_INCLUDE_DIRS})
target_compile_options(adit_dependencies INTERFACE ${DEPS_CFLAGS_OTHER})
target_link_libraries(adit_dependencies INTERFACE ${DEPS_LDFLAGS})

# Khronos's headers suit every system, so a cross build borrows the host's, and nothing beside them.
find_path(ADIT_OPENCL_HEADERS CL/cl.h PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH)
if(NOT ADIT_OPENCL_HEADERS)
  message(FATAL_ERROR "Khronos's OpenCL headers are missing; install opencl-c-headers")
endif()
file(COPY "${ADIT_OPENCL_HEADERS}/CL" DESTINATION "${PROJECT_BINARY_DIR}/khronos")
