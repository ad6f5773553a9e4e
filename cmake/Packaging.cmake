# `cpack --config build/CPackConfig.cmake` makes a .deb. This also installs the CMake package.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tenure)
set(CPACK_PACKAGE_CONTACT "The Tenure project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# Listed by hand, because dpkg-shlibdeps cannot see what we open at run time.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libc6 (>= 2.36), libblas3 | libblas.so.3, libdw1, libelf1, libffi8, liblz4-1, libzstd1")
# With these `tenure cc` builds for an AMD GPU. NVIDIA's assembler is not free software.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "clang-22, clang-tools-22, libomp-22-dev, liboffload-22-dev, lld-22, llvm-22, rocm-device-libs")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS nvidia-cuda-toolkit)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(TenureConfigVersion.cmake COMPATIBILITY AnyNewerVersion
  ARCH_INDEPENDENT)
install(FILES cmake/TenureConfig.cmake ${PROJECT_BINARY_DIR}/TenureConfigVersion.cmake
  DESTINATION lib/cmake/Tenure)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION share/doc/tenure)
install(DIRECTORY docs examples DESTINATION share/doc/tenure)
include(CPack)
