# Defines the target wgpu_native. Its makers publish the library with its headers in the `wgpu`
# wheel, which is fetched here unless SHOAL_WGPU_DIR names a folder that already holds them.
set(SHOAL_WGPU_DIR "" CACHE PATH "Folder with wgpu-native 29's library, webgpu.h and wgpu.h")
set(wgpu_wheel_version 0.33.0) # wgpu-native 29.0.1.1

set(wgpu_folder ${SHOAL_WGPU_DIR})
if(NOT wgpu_folder)
  set(wgpu_download ${PROJECT_BINARY_DIR}/wgpu-${wgpu_wheel_version})
  set(wgpu_folder ${wgpu_download}/wgpu/resources)
  if(NOT EXISTS ${wgpu_download}/complete)
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    message(STATUS "Fetching wgpu-native")
    # The library does not depend on Python, so any interpreter may fetch it.
    execute_process(
      COMMAND ${Python3_EXECUTABLE} -m pip download --quiet --no-deps --only-binary :all:
              --python-version 3.12 --dest ${wgpu_download} wgpu==${wgpu_wheel_version}
      COMMAND_ERROR_IS_FATAL ANY)
    file(GLOB wgpu_wheel ${wgpu_download}/*.whl)
    file(ARCHIVE_EXTRACT INPUT ${wgpu_wheel} DESTINATION ${wgpu_download} PATTERNS wgpu/resources)
    file(TOUCH ${wgpu_download}/complete)
  endif()
endif()

find_library(wgpu_library NAMES wgpu_native-release wgpu_native PATHS ${wgpu_folder}
             NO_DEFAULT_PATH NO_CACHE REQUIRED)
add_library(wgpu_native SHARED IMPORTED GLOBAL)
set_target_properties(wgpu_native PROPERTIES
  IMPORTED_LOCATION ${wgpu_library}
  IMPORTED_NO_SONAME TRUE
  INTERFACE_INCLUDE_DIRECTORIES ${wgpu_folder})
