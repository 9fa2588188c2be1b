find_package(PkgConfig REQUIRED)
pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile)
pkg_check_modules(ogg REQUIRED IMPORTED_TARGET ogg)
pkg_check_modules(samplerate REQUIRED IMPORTED_TARGET samplerate)

shoal_layer(audio FOR_FRONT_ENDS LINKS shoal_plot PkgConfig::ogg PkgConfig::samplerate)
shoal_front_end(shoal_audio)
target_link_libraries(shoal_audio PUBLIC PkgConfig::sndfile)
