# Builds the Rust crates: the GPU's driver, and the renderer of chat templates.
include_guard(GLOBAL)
set(cargo_folder $ENV{CARGO_TARGET_DIR} ${PROJECT_BINARY_DIR}/cargo)
list(GET cargo_folder 0 cargo_folder)
set(SHOAL_CARGO_TARGET_DIR ${cargo_folder} CACHE PATH "Where cargo builds the crates")
set(least_rust 1.87 CACHE INTERNAL "")

function(shoal_cargo_is_recent result cargo)
  execute_process(COMMAND ${cargo} --version OUTPUT_VARIABLE version ERROR_QUIET)
  if(NOT version MATCHES "^cargo ([0-9.]+)" OR CMAKE_MATCH_1 VERSION_LESS least_rust)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(shoal_find_cargo)
  find_program(SHOAL_CARGO cargo PATHS $ENV{HOME}/.cargo/bin VALIDATOR shoal_cargo_is_recent)
endfunction()

# shoal_find_rust(FOUND SETTING FEATURE)
#
# SETTING is ON, OFF or AUTO. Without Rust, ON is an error and AUTO a warning.
function(shoal_find_rust found setting feature)
  set(${found} FALSE PARENT_SCOPE)
  if(NOT setting)
    return()
  endif()
  shoal_find_cargo()
  set(lack "Rust ${least_rust} or later was not found (on Debian 12: apt-get install cargo-web)")
  if(SHOAL_CARGO)
    set(${found} TRUE PARENT_SCOPE)
  elseif(setting STREQUAL AUTO)
    message(WARNING "${lack}, so Shoal is built without ${feature}.")
  else()
    message(FATAL_ERROR "${lack}, and Shoal needs it for ${feature}.")
  endif()
endfunction()

# shoal_link_crate(TARGET NAME FOLDER)
#
# Links TARGET to the static library NAME, which the crate in FOLDER builds.
function(shoal_link_crate target name crate)
  set(archive ${PROJECT_BINARY_DIR}/lib${name}.a)
  file(GLOB sources CONFIGURE_DEPENDS ${crate}/Cargo.* ${crate}/src/*.rs)
  if(SHOAL_RUST_TARGET)
    set(for_target --target ${SHOAL_RUST_TARGET})
  endif()
  add_custom_command(
    OUTPUT ${archive}
    COMMAND ${SHOAL_CARGO} build --quiet --release --locked --manifest-path ${crate}/Cargo.toml
            --target-dir ${SHOAL_CARGO_TARGET_DIR} ${for_target}
    COMMAND ${CMAKE_COMMAND} -E copy
            ${SHOAL_CARGO_TARGET_DIR}/${SHOAL_RUST_TARGET}/release/lib${name}.a ${archive}
    DEPENDS ${sources}
    COMMENT "Building the crate ${name}")
  add_custom_target(${name} DEPENDS ${archive})
  # Whatever links the layer then waits for this too, though it may be compiled meanwhile.
  add_library(${name}_archive STATIC IMPORTED GLOBAL)
  set_target_properties(${name}_archive PROPERTIES IMPORTED_LOCATION ${archive})
  add_dependencies(${name}_archive ${name})
  target_link_libraries(${target} PRIVATE ${name}_archive ${CMAKE_DL_LIBS})
endfunction()
