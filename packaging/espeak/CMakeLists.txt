# Only what makes phonemes is compiled: no sound output, MBROLA or Klatt.
cmake_minimum_required(VERSION 3.25)
project(shoal_espeak LANGUAGES C)

set(espeak ${SHOAL_SOURCES}/espeak-ng)
file(GLOB sources ${espeak}/src/espeak-ng.c ${espeak}/src/libespeak-ng/*.c ${espeak}/src/ucd-tools/src/*.c)
list(FILTER sources EXCLUDE REGEX "(mbrola|mbrowrap|espeak_command|event|fifo|klatt|sPlayer)\\.c$")
file(CONFIGURE OUTPUT config.h CONTENT "#define PACKAGE_VERSION \"${SKBUILD_PROJECT_VERSION}\"\n")

add_executable(espeak-ng ${sources})
target_include_directories(espeak-ng PRIVATE
  ${PROJECT_BINARY_DIR} ${espeak}/src/include ${espeak}/src/ucd-tools/src/include)
# Shoal names the data's folder, whose path may be long.
target_compile_definitions(espeak-ng PRIVATE N_PATH_HOME=4096 PATH_ESPEAK_DATA="/usr/share/espeak-ng-data")
target_compile_options(espeak-ng PRIVATE -fwrapv -w)
target_link_libraries(espeak-ng PRIVATE m)

install(TARGETS espeak-ng DESTINATION .)
install(DIRECTORY ${SHOAL_SOURCES}/espeak-ng-data DESTINATION .)
file(GLOB licences ${espeak}/COPYING* ${espeak}/debian/copyright ${espeak}/debian/changelog)
install(FILES ${licences} DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
