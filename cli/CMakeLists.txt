file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)

# A command registers itself, so leaving out its files leaves it out.
function(files_need pattern)
  foreach(component IN LISTS ARGN)
    if(NOT SHOAL_HAS_${component})
      list(FILTER sources EXCLUDE REGEX "^(${pattern})")
    endif()
  endforeach()
  set(sources ${sources} PARENT_SCOPE)
endfunction()
files_need("commands/(compress|decompress|info)" CODEC)
files_need("commands/infer" ONNX NPZ)
files_need("commands/(ocr|say_pdf)|ocr_format|load_models" OCR)
files_need("commands/say" SPEECH AUDIO)
files_need("commands/serve|server/" OCR SPEECH AUDIO)
files_need("commands/spectrogram" AUDIO)
files_need("commands/(chat|generate|train)|server/chat" LM)

add_executable(shoal ${sources})
shoal_front_end(shoal PRIVATE_HEADERS document formats graph lm speech text)
target_compile_definitions(shoal PRIVATE SHOAL_VERSION="${PROJECT_VERSION}"
  SHOAL_HAS_LM=$<BOOL:${SHOAL_HAS_LM}> SHOAL_HAS_OCR=$<BOOL:${SHOAL_HAS_OCR}>)
target_link_libraries(shoal PRIVATE
  $<TARGET_NAME_IF_EXISTS:shoal_audio> CLI11::CLI11 nlohmann_json::nlohmann_json)
target_include_directories(shoal PRIVATE .)
shoal_link_allocator(shoal)
# The parser runs once, and optimising it takes longer than compiling any kernel.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(commands/say.cpp IN_LIST sources)
  target_link_libraries(shoal PRIVATE PkgConfig::libxxhash)
endif()

if(commands/serve.cpp IN_LIST sources)
  target_link_libraries(shoal PRIVATE PkgConfig::libmicrohttpd OpenSSL::Crypto)
  # The server's page, as a string literal.
  set(page ${CMAKE_CURRENT_SOURCE_DIR}/server/page)
  file(GLOB page_files CONFIGURE_DEPENDS ${page}/*)
  add_custom_command(OUTPUT server_page.inc
    COMMAND ${ESBUILD} ${page}/main.ts --bundle --target=es2022 --log-level=warning --outfile=page.js
    COMMAND ${CMAKE_COMMAND} -DSCRIPT=page.js -DOUTPUT=server_page.inc -P ${page}/embed.cmake
    DEPENDS ${page_files})
  target_sources(shoal PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/server_page.inc)
  set_source_files_properties(server/service.cpp PROPERTIES
    INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
endif()
