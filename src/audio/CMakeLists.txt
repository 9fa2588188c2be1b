find_package(PkgConfig REQUIRED)
pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile)

shoal_layer(audio USES image)
target_link_libraries(shoal_audio PUBLIC PkgConfig::sndfile)
