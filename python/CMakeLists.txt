# Builds the package in build/python/shoal, laid out as it is in a wheel.
if(NOT nanobind_ROOT)
  shoal_fetch_wheel(nanobind 3.1.0 nanobind_wheel)
  set(nanobind_ROOT ${nanobind_wheel}/nanobind/cmake)
endif()
find_package(nanobind CONFIG REQUIRED)

set(CMAKE_UNITY_BUILD OFF) # these files each use a namespace of the library, and those share names
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
# A wheel serves every Python from 3.11, and leaves what depends on the version to nanobind-backend.
if(SKBUILD_SABI_VERSION)
  set(stable_abi BACKEND_MODULE nanobind_backend)
endif()
nanobind_add_module(shoal_python ${stable_abi} NB_SUPPRESS_WARNINGS ${sources} ../cli/progress.cpp)
shoal_front_end(shoal_python PRIVATE_HEADERS onnx ops)
target_link_libraries(shoal_python PRIVATE shoal_audio)
target_include_directories(shoal_python PRIVATE ../cli)
target_include_directories(shoal_python SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
set_source_files_properties(native/module.cpp PROPERTIES
  COMPILE_DEFINITIONS SHOAL_VERSION="${PROJECT_VERSION}")

set(package ${CMAKE_CURRENT_BINARY_DIR}/shoal)
set_target_properties(shoal_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib)
add_dependencies(shoal_python shoal shoal_hdf5)
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS shoal/*.py shoal/py.typed shoal/_core shoal/array_api)
foreach(file IN LISTS files ITEMS ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/lib)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS shoal_python LIBRARY DESTINATION . COMPONENT runtime)
  # Of the wheels that were fetched, since their code is in this one.
  file(GLOB licences ${PROJECT_BINARY_DIR}/*/*.dist-info/licenses)
  foreach(folder IN LISTS licences)
    string(REGEX REPLACE ".*/([^/-]+)-[^/]+/licenses" "\\1" name ${folder})
    install(DIRECTORY ${folder}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses/${name}
      COMPONENT runtime)
  endforeach()
endif()
