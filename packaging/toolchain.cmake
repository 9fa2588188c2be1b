# The wheel links only what scripts/wheel_tools.sh has put in CMAKE_PREFIX_PATH, and none of the
# builder's own libraries.
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
set(CMAKE_FIND_USE_PACKAGE_REGISTRY OFF)
