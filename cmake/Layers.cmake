# shoal_layer(NAME [USES layer...] [LINKS library...] [EXCLUDE file...] [FOR_FRONT_ENDS])
#
# Builds the sources under this folder as the library shoal_NAME. Its headers are included as
# "FOLDER/header.h", and only by the layers that use it: each layer's include path holds a link to
# its own folder alone, so reaching upwards fails to compile.
#
# A layer FOR_FRONT_ENDS stays out of libshoal, and each front end links its own copy. It must have
# no global state.
function(shoal_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "FOR_FRONT_ENDS" "" "USES;LINKS;EXCLUDE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX /driver/[^/]+$) # Driver.cmake chooses among those
  list(FILTER sources EXCLUDE REGEX /web/[^/]+$) # js/CMakeLists.txt builds those
  list(TRANSFORM layer_EXCLUDE PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  list(REMOVE_ITEM sources ${layer_EXCLUDE})
  add_library(shoal_${name} STATIC ${sources})
  # Highway has each of these include itself, once for each instruction set.
  set(simd ${sources})
  list(FILTER simd INCLUDE REGEX /simd/[^/]+$)
  set_source_files_properties(${simd} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # Checking each pointer of the unrolled kernels takes minutes to compile. Their addresses stay checked.
  if(CMAKE_CXX_FLAGS MATCHES "sanitize=address,undefined")
    set_source_files_properties(${simd} PROPERTIES
      COMPILE_OPTIONS -fno-sanitize=null,alignment,pointer-overflow,object-size)
    # Optimising instrumented code triples its build, which only the layers with hot loops repay.
    if(NOT name MATCHES "^(base|platform|runtime|cpu|codec|graph)$")
      target_compile_options(shoal_${name} PRIVATE -O0)
    endif()
  endif()

  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  get_filename_component(parent ${root}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)

  list(TRANSFORM layer_USES PREPEND shoal_)
  target_include_directories(shoal_${name} PUBLIC ${root} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(shoal_${name} PUBLIC ${layer_USES} PRIVATE ${layer_LINKS})
  target_compile_options(shoal_${name} PRIVATE -Wall -Wextra)
  set_target_properties(shoal_${name} PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(NOT layer_FOR_FRONT_ENDS)
    set_property(GLOBAL APPEND PROPERTY SHOAL_LAYERS shoal_${name})
  endif()
endfunction()

# shoal_front_end(TARGET [PRIVATE_HEADERS layer...])
#
# Links TARGET to libshoal. It also gets the headers of base, platform and the named layers, but
# never their code, so it cannot hold a second copy of their state. Of those headers, only what is
# inline or marked SHOAL_PRIVATE_API will link.
function(shoal_front_end target)
  cmake_parse_arguments(PARSE_ARGV 1 front "" "" "PRIVATE_HEADERS")
  target_link_libraries(${target} PRIVATE shoal_library fmt::fmt Threads::Threads)
  foreach(layer base platform ${front_PRIVATE_HEADERS})
    target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/layers/${layer})
  endforeach()
  target_compile_options(${target} PRIVATE -Wall -Wextra)
endfunction()

# shoal_shaders(NAME FOLDER)
#
# Embeds the .wgsl files of FOLDER in the layer NAME, as "embedded_kernels.inc".
function(shoal_shaders name folder)
  file(GLOB kernels CONFIGURE_DEPENDS ${folder}/*.wgsl)
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_kernels.inc)
  add_custom_command(
    OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${folder} -DOUTPUT=${embedded}
            -P ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
    DEPENDS ${kernels} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake)
  target_sources(shoal_${name} PRIVATE ${embedded})
  target_include_directories(shoal_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
