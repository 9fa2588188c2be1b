# shoal_fetch_wheel(NAME VERSION FOLDER_VARIABLE)
#
# Unpacks a wheel from the Python package index in the build folder, once. It is wanted for its
# libraries or sources, so any interpreter may fetch it.
function(shoal_fetch_wheel name version folder_variable)
  set(folder ${PROJECT_BINARY_DIR}/${name}-${version})
  set(${folder_variable} ${folder} PARENT_SCOPE)
  if(EXISTS ${folder}/unpacked)
    return()
  endif()
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  message(STATUS "Fetching ${name} ${version}")
  execute_process(
    COMMAND ${Python3_EXECUTABLE} -m pip download --quiet --no-deps --only-binary :all:
            --python-version 3.12 --dest ${folder} ${name}==${version}
    COMMAND_ERROR_IS_FATAL ANY)
  file(GLOB wheel ${folder}/*.whl)
  file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${folder})
  file(TOUCH ${folder}/unpacked)
endfunction()
