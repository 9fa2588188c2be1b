shoal_layer(lm USES formats hub nn plot png
  LINKS PkgConfig::libutf8proc PkgConfig::libpcre2-8 nlohmann_json::nlohmann_json ZLIB::ZLIB)

include(Rust)
set(SHOAL_CHAT_TEMPLATES AUTO CACHE STRING "Whether to apply models' chat templates: ON, OFF or AUTO")
shoal_find_rust(has_rust "${SHOAL_CHAT_TEMPLATES}" "chat templates")
if(has_rust)
  shoal_link_crate(shoal_lm shoal_jinja ${CMAKE_CURRENT_SOURCE_DIR}/chat/jinja)
  target_compile_definitions(shoal_lm PRIVATE SHOAL_HAS_JINJA)
endif()
