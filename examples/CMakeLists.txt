# Part of Shoal's build, and also a project of its own that uses an installed Shoal.
cmake_minimum_required(VERSION 3.22)
project(shoal_examples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(shoal 0.1 REQUIRED)
endif()

foreach(name classifier compress infer ocr speak spectrum)
  add_executable(shoal_example_${name} ${name}.cpp)
  target_link_libraries(shoal_example_${name} PRIVATE shoal::shoal)
  target_compile_options(shoal_example_${name} PRIVATE -Wall -Wextra)
endforeach()
