include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/tenlay)
write_basic_package_version_file(tenlayConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/tenlay TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS tenlay EXPORT tenlayTargets)
install(EXPORT tenlayTargets NAMESPACE tenlay:: DESTINATION ${package_dir})
install(FILES .cmake/tenlayConfig.cmake ${PROJECT_BINARY_DIR}/tenlayConfigVersion.cmake DESTINATION ${package_dir})
