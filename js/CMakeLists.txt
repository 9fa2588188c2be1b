# The npm package's WebAssembly: a module for each entry point, with threads and without.
# scripts/web_tools.sh configures this under Emscripten.
cmake_minimum_required(VERSION 3.25)
project(shoal_web LANGUAGES C CXX)
get_filename_component(root ${PROJECT_SOURCE_DIR} DIRECTORY)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/wasm)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

# Code that is compiled for threads links without them too, so one set of objects serves both.
add_compile_options(-Os -DNDEBUG -pthread -msimd128 -fwasm-exceptions -fwrapv -Wno-version-check)
# -O2 would run wasm-opt, which takes most of a minute for each module and saves 7% of its size.
add_link_options(-O1 -sASSERTIONS=0 -msimd128 -fwasm-exceptions -lembind --no-entry -sJSPI -sEXPORT_ES6
  -sDYNAMIC_EXECUTION=0 -sALLOW_MEMORY_GROWTH -sFORCE_FILESYSTEM -sEXPORTED_RUNTIME_METHODS=FS,ENV,wasmMemory
  -Wno-experimental -Wno-version-check)

include(cmake/Libraries.cmake)
include(cmake/Espeak.cmake)

# layer(FOLDER [FAST] [EXCLUDE regex] [USES library...])
#
# A folder of src/, with what it has in web/. The native build is the one that keeps layers apart.
function(layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 its "FAST" "EXCLUDE" "USES")
  get_filename_component(name ${folder} NAME)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/src/${folder}/*.cpp)
  if(its_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "/src/${folder}/(${its_EXCLUDE})")
  endif()
  add_library(shoal_${name} STATIC EXCLUDE_FROM_ALL ${sources})
  set_target_properties(shoal_${name} PROPERTIES UNITY_BUILD ON)
  list(FILTER sources INCLUDE REGEX /simd/[^/]+$)
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(shoal_${name} PUBLIC ${root}/src ${root}/include)
  target_link_libraries(shoal_${name} PUBLIC fmt ${its_USES})
  target_compile_options(shoal_${name} PUBLIC -include${PROJECT_SOURCE_DIR}/native/plain_iterators.h)
  # size_t has 32 bits. Layout::bytes refuses an array that would not fit.
  target_compile_options(shoal_${name} PUBLIC -Wno-c++11-narrowing PRIVATE $<$<BOOL:${its_FAST}>:-O2>)
endfunction()

function(shaders name folder)
  file(GLOB kernels CONFIGURE_DEPENDS ${root}/src/${folder}/*.wgsl)
  set(embedded ${generated}/${name}/embedded_kernels.inc)
  add_custom_command(
    OUTPUT ${embedded}
    # Browsers have no f64.
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${root}/src/${folder} -DOUTPUT=${embedded} -DEXCLUDE=_f64.wgsl
            -P ${root}/cmake/EmbedKernels.cmake
    DEPENDS ${kernels})
  target_sources(shoal_${name} PRIVATE ${embedded})
  target_include_directories(shoal_${name} PRIVATE ${generated}/${name})
endfunction()

layer(base)
layer(platform EXCLUDE "posix/(os|mapped_file|shared_library)" USES shoal_base)
layer(runtime FAST USES shoal_platform)
layer(backend/cpu FAST USES shoal_runtime hwy)
layer(backend/gpu EXCLUDE driver/none USES shoal_runtime)
shaders(gpu backend/gpu/shaders)
layer(graph USES shoal_cpu shoal_gpu)
layer(ops USES shoal_graph)
# Eigenvalues and the SVD, with all that needs them, are left out to keep the module small.
layer(linalg EXCLUDE "eigen/|spectral|least_squares|norms" USES shoal_ops)
layer(nn USES shoal_ops)
layer(text USES shoal_platform)
layer(formats USES shoal_ops shoal_text zip)
layer(hub EXCLUDE "http|checksum|no_download" USES shoal_text)
layer(onnx USES shoal_ops shoal_hub)
layer(codec FAST USES shoal_graph zstd)
shaders(codec codec/gpu/shaders)
target_compile_definitions(shoal_codec PRIVATE XXH_INLINE_ALL)
# The browser decodes images.
layer(image FAST EXCLUDE "bmp|compress|fax|heif|jpeg|pdf|png|reader|stb|tiff|webp" USES shoal_ops)
layer(ocr FAST USES shoal_image shoal_onnx fribidi utf8proc yaml)
layer(speech EXCLUDE "documents/(chapters|epub|html_page)" USES shoal_formats shoal_onnx gumbo md4c pcre2 utf8proc)
layer(plot)
layer(png USES shoal_base png)
layer(lm USES shoal_formats shoal_hub shoal_nn shoal_plot shoal_png jinja pcre2 utf8proc)
target_compile_definitions(shoal_lm PRIVATE SHOAL_HAS_JINJA)

add_library(entry OBJECT native/entry.cpp native/self_check.cpp native/values.cpp)
target_link_libraries(entry PUBLIC shoal_ops)
target_compile_options(entry PUBLIC -Wall -Wextra)

# module(NAME SOURCES file... USES layer...)
function(module name)
  cmake_parse_arguments(PARSE_ARGV 1 its "" "" "SOURCES;USES")
  add_library(${name}_calls OBJECT ${its_SOURCES})
  target_link_libraries(${name}_calls PUBLIC entry ${its_USES})
  foreach(program ${name} ${name}-threads)
    add_executable(${program} $<TARGET_OBJECTS:entry>)
    target_link_libraries(${program} PRIVATE ${name}_calls)
    target_link_options(${program} PRIVATE -sSTACK_SIZE=4MB -sMAXIMUM_MEMORY=4GB)
  endforeach()
  # A thread cannot start while its parent computes, so they all start with the module.
  target_link_options(${name}-threads PRIVATE -pthread -Wno-pthreads-mem-growth
    -sDEFAULT_PTHREAD_STACK_SIZE=2MB -sPTHREAD_POOL_SIZE=Module.helpers)
endfunction()

set(pretrained ${root}/src/pretrained)
module(arrays SOURCES native/arrays.cpp native/functions.cpp native/program.cpp USES shoal_linalg shoal_nn)
module(codec SOURCES native/codec.cpp USES shoal_codec)
module(onnx SOURCES native/onnx.cpp native/models.cpp ${pretrained}/onnx.cpp USES shoal_onnx)
module(ocr SOURCES native/ocr.cpp native/models.cpp ${pretrained}/ocr.cpp USES shoal_ocr)
module(speech SOURCES native/speech.cpp native/models.cpp ${pretrained}/speech.cpp USES shoal_speech)
module(lm SOURCES native/lm.cpp native/models.cpp ${pretrained}/lm.cpp USES shoal_lm)
