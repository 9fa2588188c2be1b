cmake_minimum_required(VERSION 3.25)
project(shoal VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# Most of a file's time goes to the standard headers, which a batch of files reads once.
option(CMAKE_UNITY_BUILD "Compile each folder's sources in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "The sources in a batch")
# GCC takes a batch's sources for headers.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

option(SHOAL_TESTS "Build the unit tests, which need GoogleTest" ON)
option(SHOAL_BENCH "Build the benchmarks" ON)
option(SHOAL_EXAMPLES "Build the examples" ON)
option(SHOAL_PYTHON "Build the Python package, which needs Python 3.11 or later and its headers" ON)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(FetchWheel)
include(Layers)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

foreach(folder base platform runtime backend/cpu backend/gpu graph ops nn codec text formats hub
        plot png image audio onnx ocr document speech lm pretrained)
  add_subdirectory(src/${folder})
endforeach()
include(Library)

add_subdirectory(cli)
add_subdirectory(hdf5)
foreach(folder python examples tests bench)
  string(TOUPPER SHOAL_${folder} wanted)
  if(${wanted})
    add_subdirectory(${folder})
  endif()
endforeach()
include(Install)
