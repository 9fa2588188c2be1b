find_package(PkgConfig REQUIRED)
pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile)
pkg_check_modules(samplerate REQUIRED IMPORTED_TARGET samplerate)

shoal_layer(audio USES ops plot LINKS PkgConfig::samplerate)
target_link_libraries(shoal_audio PUBLIC PkgConfig::sndfile)
