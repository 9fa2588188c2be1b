# Defines the target wgpu_native. Its makers publish the library with its headers in the `wgpu`
# wheel, which is fetched here unless SHOAL_WGPU_DIR names a folder that already holds them.
set(SHOAL_WGPU_DIR "" CACHE PATH "Folder with wgpu-native 29's library, webgpu.h and wgpu.h")
set(wgpu_wheel_version 0.33.0) # wgpu-native 29.0.1.1

set(wgpu_folder ${SHOAL_WGPU_DIR})
if(NOT wgpu_folder)
  shoal_fetch_wheel(wgpu ${wgpu_wheel_version} wgpu_download)
  set(wgpu_folder ${wgpu_download}/wgpu/resources)
endif()

find_library(wgpu_library NAMES wgpu_native-release wgpu_native PATHS ${wgpu_folder}
             NO_DEFAULT_PATH NO_CACHE REQUIRED)
add_library(wgpu_native SHARED IMPORTED GLOBAL)
set_target_properties(wgpu_native PROPERTIES
  IMPORTED_LOCATION ${wgpu_library}
  IMPORTED_NO_SONAME TRUE
  INTERFACE_INCLUDE_DIRECTORIES ${wgpu_folder})
