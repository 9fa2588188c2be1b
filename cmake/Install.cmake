# The component "runtime" is all that running needs, and "development" what compiling against Shoal
# needs besides. Each file finds the others by relative paths, so the prefix can be moved.
include(CMakePackageConfigHelpers)

if(SHOAL_CLI)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(shoal PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
  install(TARGETS shoal COMPONENT runtime)
endif()

install(TARGETS shoal_library EXPORT shoal
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT development)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/shoal)
install(DIRECTORY include/shoal TYPE INCLUDE COMPONENT development)
install(EXPORT shoal FILE shoal-config.cmake NAMESPACE shoal:: DESTINATION ${package_folder}
  COMPONENT development)
write_basic_package_version_file(shoal-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/shoal-config-version.cmake DESTINATION ${package_folder}
  COMPONENT development)
