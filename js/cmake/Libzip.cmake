# libzip, for Kitten's voices, with the two headers and the table that its own build would write.
block()
  set(zip ${from}/libzip)
  foreach(feature FILENO FSEEKO FTELLO LOCALTIME_R MKSTEMP SNPRINTF STDBOOL_H STRCASECMP STRDUP STRINGS_H
                  STRTOLL STRTOULL UNISTD_H)
    set(HAVE_${feature} ON)
  endforeach()
  set(SIZEOF_OFF_T 8)
  set(SIZEOF_SIZE_T 4)
  configure_file(${zip}/cmake-config.h.in ${generated}/zip/private/config.h)

  set(ZIP_STATIC ON)
  set(LIBZIP_TYPES_INCLUDE "#include <inttypes.h>")
  foreach(bits 8 16 32 64)
    set(ZIP_INT${bits}_T int${bits}_t)
    set(ZIP_UINT${bits}_T uint${bits}_t)
  endforeach()
  configure_file(${zip}/cmake-zipconf.h.in ${generated}/zip/zipconf.h)

  # Each error's line in zip.h ends in a comment with its kind and its message.
  file(STRINGS ${zip}/lib/zip.h errors REGEX "^#define ZIP_ER_")
  list(TRANSFORM errors REPLACE "^.*/\\* . (.*) \\*/" "\"\\1\"" OUTPUT_VARIABLE messages)
  list(TRANSFORM errors REPLACE "^.*/\\* (.) .*" "\\1" OUTPUT_VARIABLE kinds)
  list(LENGTH errors count)
  list(JOIN messages ", " messages)
  list(JOIN kinds ", " kinds)
  file(CONFIGURE OUTPUT ${generated}/zip/errors.c CONTENT "enum { N, S, Z };
const char* const _zip_err_str[] = {${messages}};
const int _zip_err_type[] = {${kinds}};
const int _zip_nerr_str = ${count};\n")

  library(zip SOURCES ${zip}/lib/*.c ${generated}/zip/errors.c
    EXCLUDE "zip_(algorithm_(bz|xz)|crypto|mkstempm|random_(uwp|win)|source_file_(win|stdio)|source_winzip|winzip|fdopen)"
    HEADERS ${zip}/lib ${generated}/zip USES zlib)
  target_include_directories(zip PRIVATE ${generated}/zip/private)
endblock()
