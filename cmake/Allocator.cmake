# A third of the time to trace a model is glibc's malloc, and tracing is what bounds speech on a
# large GPU. Only a program may replace its allocator, so the library does not.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_library(SHOAL_MIMALLOC mimalloc)
endif()

# shoal_link_allocator(PROGRAM)
function(shoal_link_allocator program)
  if(SHOAL_MIMALLOC)
    target_link_libraries(${program} PRIVATE ${SHOAL_MIMALLOC})
  endif()
endfunction()
