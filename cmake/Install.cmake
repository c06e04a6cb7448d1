include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pairstream)
install(TARGETS pairstream EXPORT pairstream-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/pairstream TYPE INCLUDE)
install(EXPORT pairstream-targets NAMESPACE pairstream:: DESTINATION ${config_dir})

write_basic_package_version_file(${PROJECT_BINARY_DIR}/pairstream-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/pairstream-config.cmake
              ${PROJECT_BINARY_DIR}/pairstream-config-version.cmake DESTINATION ${config_dir})
