# The GPU's driver is a Rust library. Where there is no Rust, Shoal is built for the CPU alone.
include(Rust)
set(SHOAL_GPU AUTO CACHE STRING "Whether to build the GPU back end: ON, OFF or AUTO")

# shoal_add_driver(TARGET FOLDER)
function(shoal_add_driver target folder)
  shoal_find_rust(has_rust "${SHOAL_GPU}" "the GPU back end")
  if(has_rust)
    shoal_link_crate(${target} shoal_driver ${folder}/wgpu)
    return()
  endif()
  if(SHOAL_GPU)
    # pip hides CMake's warning, so the library says it too.
    target_compile_definitions(${target} PRIVATE SHOAL_LACKED_RUST)
  endif()
  target_sources(${target} PRIVATE ${folder}/none.cpp)
endfunction()
