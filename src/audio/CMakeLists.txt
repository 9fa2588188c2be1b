shoal_layer(audio FOR_FRONT_ENDS LINKS shoal_plot PkgConfig::ogg PkgConfig::samplerate)
shoal_front_end(shoal_audio)
target_link_libraries(shoal_audio PUBLIC PkgConfig::sndfile)
