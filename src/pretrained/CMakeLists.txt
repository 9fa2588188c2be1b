find_package(nlohmann_json REQUIRED)

# A file for each job.
set(built "")
set(left_out "")
foreach(job onnx ocr speech lm)
  if(TARGET shoal_${job})
    list(APPEND built ${job})
  else()
    list(APPEND left_out ${job}.cpp)
  endif()
endforeach()
shoal_layer(pretrained USES ${built} LINKS nlohmann_json::nlohmann_json EXCLUDE ${left_out})
