# What `make install` and the .deb hold. No installed file names the prefix, so the tree can move.
include(CMakePackageConfigHelpers)

install(TARGETS adit)
install(FILES packaging/adit.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/adit.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME adit)
if(APPLE)
  install(FILES packaging/mac/adit.plist DESTINATION ${CMAKE_INSTALL_DATADIR}/adit)
else()
  install(FILES packaging/adit.service packaging/adit-relay@.service DESTINATION lib/systemd/system)
endif()
install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC OPTIONAL)
install(DIRECTORY docs packaging/monitoring TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

# The library, as adit::adit for CMake and as adit for pkg-config.
set_target_properties(libadit PROPERTIES EXPORT_NAME adit)
install(TARGETS libadit EXPORT adit INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/adit TYPE INCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/adit)
write_basic_package_version_file(adit-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT adit NAMESPACE adit:: FILE adit-config.cmake DESTINATION ${package_dir})
install(FILES "${PROJECT_BINARY_DIR}/adit-config-version.cmake" DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_headers
     "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(packaging/adit.pc.in adit.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/adit.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The adit project")
set(CPACK_PACKAGE_DESCRIPTION
    "adit mines Autolykos v2 and Tip5 through CUDA, OpenCL or the CPU, for a pool or a node.
The package also holds libadit and its headers, and a systemd unit that stays off until
the owner enables it.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
if(ADIT_LIBRARIES)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/licences" TYPE DOC)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.17)")
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, ocl-icd-libopencl1 | libopencl1")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
