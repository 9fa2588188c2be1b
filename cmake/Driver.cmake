# The GPU's driver is a Rust library. Where there is no Rust, Shoal is built for the CPU alone.
set(SHOAL_GPU AUTO CACHE STRING "Whether to build the GPU back end: ON, OFF or AUTO")
set(cargo_folder $ENV{CARGO_TARGET_DIR} ${PROJECT_BINARY_DIR}/cargo)
list(GET cargo_folder 0 cargo_folder)
set(SHOAL_CARGO_TARGET_DIR ${cargo_folder} CACHE PATH "Where cargo builds the driver")
set(least_rust 1.87)

function(shoal_cargo_is_recent result cargo)
  execute_process(COMMAND ${cargo} --version OUTPUT_VARIABLE version ERROR_QUIET)
  if(NOT version MATCHES "^cargo ([0-9.]+)" OR CMAKE_MATCH_1 VERSION_LESS least_rust)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# shoal_add_driver(TARGET FOLDER)
function(shoal_add_driver target folder)
  if(SHOAL_GPU)
    find_program(SHOAL_CARGO cargo PATHS $ENV{HOME}/.cargo/bin VALIDATOR shoal_cargo_is_recent)
  endif()
  if(NOT SHOAL_GPU OR NOT SHOAL_CARGO)
    set(lack "Rust ${least_rust} or later was not found (on Debian 12: apt-get install cargo-web)")
    if(SHOAL_GPU STREQUAL AUTO)
      message(WARNING "${lack}, so Shoal is built for the CPU alone.")
      # pip hides that, so the library says it too.
      target_compile_definitions(${target} PRIVATE SHOAL_LACKED_RUST)
    elseif(SHOAL_GPU)
      message(FATAL_ERROR "${lack}, and the GPU back end needs it.")
    endif()
    target_sources(${target} PRIVATE ${folder}/none.cpp)
    return()
  endif()

  set(crate ${folder}/wgpu)
  set(archive ${PROJECT_BINARY_DIR}/libshoal_driver.a)
  file(GLOB sources CONFIGURE_DEPENDS ${crate}/Cargo.* ${crate}/src/*.rs)
  add_custom_command(
    OUTPUT ${archive}
    COMMAND ${SHOAL_CARGO} build --quiet --release --locked --manifest-path ${crate}/Cargo.toml
            --target-dir ${SHOAL_CARGO_TARGET_DIR}
    COMMAND ${CMAKE_COMMAND} -E copy ${SHOAL_CARGO_TARGET_DIR}/release/libshoal_driver.a ${archive}
    DEPENDS ${sources}
    COMMENT "Building the GPU's driver")
  add_custom_target(shoal_driver DEPENDS ${archive})
  # Whatever links the layer then waits for this too, though it may be compiled meanwhile.
  add_library(shoal_driver_archive STATIC IMPORTED GLOBAL)
  set_target_properties(shoal_driver_archive PROPERTIES IMPORTED_LOCATION ${archive})
  add_dependencies(shoal_driver_archive shoal_driver)
  target_link_libraries(${target} PRIVATE shoal_driver_archive ${CMAKE_DL_LIBS})
endfunction()
