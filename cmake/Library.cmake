# Joins the layers into libshoal, which the command, the Python package, the HDF5 filter and users'
# programs share. What the layers link stays private, so a user needs none of those headers.
get_property(layers GLOBAL PROPERTY SHOAL_LAYERS)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(shoal_library SHARED ${objects})
add_library(shoal::shoal ALIAS shoal_library)

target_link_libraries(shoal_library PRIVATE ${layers})
set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_link_options(shoal_library PRIVATE LINKER:--gc-sections,--version-script=${exports})
set_target_properties(shoal_library PROPERTIES LINK_DEPENDS ${exports})
target_include_directories(shoal_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(shoal_library INTERFACE cxx_std_20)
# Calls within the library go straight to their function, as they would in a program.
target_link_options(shoal_library PRIVATE LINKER:-Bsymbolic-functions)
# Its threads and exit handlers outlive a `dlclose`, as of the HDF5 plugin.
target_link_options(shoal_library PRIVATE LINKER:-z,nodelete)
set_target_properties(shoal_library PROPERTIES OUTPUT_NAME shoal EXPORT_NAME shoal)
# A wheel cannot hold the links that go with a version.
if(NOT SKBUILD)
  set_target_properties(shoal_library PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endif()
