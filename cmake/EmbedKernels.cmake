# cmake -DFOLDER=... -DOUTPUT=... [-DEXCLUDE=regex] -P EmbedKernels.cmake
#
# Writes each .wgsl file of FOLDER as a C++ initialiser: {"name", "text"},
file(GLOB kernels ${FOLDER}/*.wgsl)
if(EXCLUDE)
  list(FILTER kernels EXCLUDE REGEX ${EXCLUDE})
endif()
set(entries "")
foreach(kernel IN LISTS kernels)
  get_filename_component(name ${kernel} NAME_WE)
  file(READ ${kernel} text)
  string(APPEND entries "{\"${name}\", R\"wgsl(${text})wgsl\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${entries}")
