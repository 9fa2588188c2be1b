# The program espeak-ng. It is GPL, so it is a module of its own and is never linked with Shoal.
set(espeak ${from}/espeak-ng/src)
set(data ${from}/espeak-ng-data)
file(CONFIGURE OUTPUT ${generated}/espeak/config.h CONTENT "#define PACKAGE_VERSION \"1.52.0\"\n")
library(espeak_program
  SOURCES ${espeak}/espeak-ng.c ${espeak}/libespeak-ng/*.c ${espeak}/ucd-tools/src/*.c
  EXCLUDE "compilembrola|espeak_command|event|fifo|klatt|mbrowrap|sPlayer|synth_mbrola"
  HEADERS ${generated}/espeak ${espeak}/include ${espeak}/ucd-tools/src/include
  DEFINES main=espeak_main PATH_ESPEAK_DATA="/espeak-ng-data")

add_executable(espeak native/espeak/program.cpp)
target_link_libraries(espeak PRIVATE espeak_program)
target_link_options(espeak PRIVATE LINKER:--wrap=fgets,--wrap=stat -sSTACK_SIZE=1MB)
# The dictionaries stay outside, and come as their languages are needed.
foreach(file intonations lang phondata phonindex phontab)
  target_link_options(espeak PRIVATE --embed-file=${data}/${file}@/espeak-ng-data/${file})
endforeach()
