include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/tenlay)
write_basic_package_version_file(tenlayConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/tenlay TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS tenlay EXPORT tenlayTargets)
install(EXPORT tenlayTargets NAMESPACE tenlay:: DESTINATION ${package_dir})
install(FILES .cmake/tenlayConfig.cmake .cmake/tenlayKernels.cmake .cmake/kernels.cpp
  ${PROJECT_BINARY_DIR}/tenlayConfigVersion.cmake DESTINATION ${package_dir})

# Its paths are relative, so that an archive can be unpacked anywhere.
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(.cmake/tenlay.pc.in tenlay.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tenlay.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ ZIP)
  set(CPACK_PACKAGE_FILE_NAME tenlay-${PROJECT_VERSION})
  include(CPack)
endif()
