# It needs nothing of HDF5 to build: see host.h.
add_library(shoal_hdf5 MODULE host.cpp plugin.cpp settings.cpp)
shoal_front_end(shoal_hdf5)
set_target_properties(shoal_hdf5 PROPERTIES OUTPUT_NAME h5shoal INSTALL_RPATH $ORIGIN/../..
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hdf5/plugin)
install(TARGETS shoal_hdf5 LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/hdf5/plugin
  COMPONENT runtime)
