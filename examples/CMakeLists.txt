# Part of Shoal's build, and also a project of its own that uses an installed Shoal.
cmake_minimum_required(VERSION 3.22)
project(shoal_examples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(shoal 0.1 REQUIRED)
endif()

set(names classifier compress infer ocr speak spectrum)
if(NOT PROJECT_IS_TOP_LEVEL)
  set(examples compress infer infer ocr speak)
  set(needs    CODEC    ONNX  NPZ   OCR SPEECH)
  foreach(name component IN ZIP_LISTS examples needs)
    if(NOT SHOAL_HAS_${component})
      list(REMOVE_ITEM names ${name})
    endif()
  endforeach()
endif()

foreach(name IN LISTS names)
  add_executable(shoal_example_${name} ${name}.cpp)
  target_link_libraries(shoal_example_${name} PRIVATE shoal::shoal)
  target_compile_options(shoal_example_${name} PRIVATE -Wall -Wextra)
endforeach()
