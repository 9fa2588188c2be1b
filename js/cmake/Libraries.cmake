# Other projects' libraries, from the sources in SHOAL_SOURCES. Their own configure steps would take
# minutes under Emscripten, whose answers are known.
set(from ${SHOAL_SOURCES})
set(generated ${PROJECT_BINARY_DIR}/generated)

# library(NAME SOURCES glob... [EXCLUDE regex] [HEADERS folder...] [DEFINES name...] [USES library...])
function(library name)
  cmake_parse_arguments(PARSE_ARGV 1 its "" "EXCLUDE" "SOURCES;HEADERS;DEFINES;USES")
  file(GLOB sources ${its_SOURCES})
  if(its_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "/(${its_EXCLUDE})[^/]*$")
  endif()
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${name} SYSTEM PUBLIC ${its_HEADERS})
  target_compile_definitions(${name} PRIVATE ${its_DEFINES})
  target_compile_options(${name} PRIVATE -w)
  target_link_libraries(${name} PUBLIC ${its_USES})
endfunction()

# The system's header-only libraries. The rest of /usr/include must stay off the path.
file(MAKE_DIRECTORY ${generated}/headers)
foreach(header nlohmann protozero stb/stb_easy_font.h xxhash.h)
  get_filename_component(name ${header} NAME)
  file(CREATE_LINK /usr/include/${header} ${generated}/headers/${name} SYMBOLIC)
endforeach()

library(fmt SOURCES ${from}/fmtlib/src/format.cc HEADERS ${from}/fmtlib/include ${generated}/headers)
library(hwy SOURCES ${from}/highway/hwy/abort.cc ${from}/highway/hwy/targets.cc HEADERS ${from}/highway)
library(gumbo SOURCES ${from}/gumbo-parser/src/*.c HEADERS ${from}/gumbo-parser/src)
library(md4c SOURCES ${from}/md4c/src/md4c.c HEADERS ${from}/md4c/src)
library(utf8proc SOURCES ${from}/utf8proc/utf8proc.c HEADERS ${from}/utf8proc)
library(zlib SOURCES ${from}/zlib/*.c EXCLUDE gz HEADERS ${from}/zlib)

library(yaml SOURCES ${from}/yaml-cpp/src/*.cpp EXCLUDE "emit|ostream" HEADERS ${from}/yaml-cpp/include)
set_target_properties(yaml PROPERTIES UNITY_BUILD ON)

set(zstd ${from}/libzstd/lib)
library(zstd SOURCES ${zstd}/common/*.c ${zstd}/compress/*.c ${zstd}/decompress/*.c HEADERS ${zstd})

configure_file(${from}/libpng1.6/scripts/pnglibconf.h.prebuilt ${generated}/png/pnglibconf.h COPYONLY)
library(png SOURCES ${from}/libpng1.6/png*.c EXCLUDE pngtest
  HEADERS ${from}/libpng1.6 ${generated}/png USES zlib)

set(SIZEOF_INT 4)
configure_file(${from}/fribidi/lib/fribidi-config.h.in ${generated}/fribidi/fribidi-config.h)
library(fribidi SOURCES ${from}/fribidi/lib/*.c EXCLUDE "fribidi-(char-sets|deprecated)|fribidi.c"
  HEADERS ${from}/fribidi/lib ${generated}/fribidi
  DEFINES HAVE_STDLIB_H HAVE_STRING_H HAVE_STRINGIZE STDC_HEADERS=1)

set(pcre2 ${from}/pcre2/src)
configure_file(${pcre2}/pcre2.h.generic ${generated}/pcre2/pcre2.h COPYONLY)
configure_file(${pcre2}/config.h.generic ${generated}/pcre2/private/config.h COPYONLY)
configure_file(${pcre2}/pcre2_chartables.c.dist ${generated}/pcre2/chartables.c COPYONLY)
library(pcre2 SOURCES ${pcre2}/pcre2_*.c ${generated}/pcre2/chartables.c
  EXCLUDE "pcre2_(dfa|dftables|fuzz|jit_m|jit_test|printint|ucptables)" HEADERS ${generated}/pcre2
  DEFINES HAVE_CONFIG_H HAVE_MEMMOVE PCRE2_CODE_UNIT_WIDTH=8 SUPPORT_UNICODE)
target_include_directories(pcre2 PRIVATE ${generated}/pcre2/private ${pcre2})

include(${CMAKE_CURRENT_LIST_DIR}/Libzip.cmake)

# The renderer of chat templates.
set(crate ${root}/src/lm/chat/jinja)
set(rust_target wasm32-unknown-emscripten)
set(archive ${PROJECT_BINARY_DIR}/libshoal_jinja.a)
file(GLOB crate_sources CONFIGURE_DEPENDS ${crate}/Cargo.* ${crate}/src/*.rs)
add_custom_command(
  OUTPUT ${archive}
  COMMAND ${CMAKE_COMMAND} -E env RUSTC=${SHOAL_RUST}/bin/rustc CARGO_PROFILE_RELEASE_OPT_LEVEL=s
          ${SHOAL_RUST}/bin/cargo build --quiet --release --locked --target ${rust_target}
          --manifest-path ${crate}/Cargo.toml --target-dir ${SHOAL_CARGO_TARGET_DIR}
  COMMAND ${CMAKE_COMMAND} -E copy ${SHOAL_CARGO_TARGET_DIR}/${rust_target}/release/libshoal_jinja.a ${archive}
  DEPENDS ${crate_sources}
  COMMENT "Building the crate shoal_jinja")
add_custom_target(jinja_crate DEPENDS ${archive})
add_library(jinja STATIC IMPORTED)
set_target_properties(jinja PROPERTIES IMPORTED_LOCATION ${archive})
add_dependencies(jinja jinja_crate)
# Rust's library is built without atomics. Only one thread ever calls it.
target_link_options(jinja INTERFACE LINKER:--no-check-features)
