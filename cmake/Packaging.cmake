# `cpack --config build/CPackConfig.cmake` makes a .deb.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tenure)
set(CPACK_PACKAGE_CONTACT "The Tenure project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# Listed by hand, because dpkg-shlibdeps cannot see what we open at run time.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), libdw1, libelf1, libffi8")
install(FILES README.md DESTINATION share/doc/tenure)
install(DIRECTORY docs DESTINATION share/doc/tenure)
include(CPack)
