cmake_minimum_required(VERSION 3.28)
project(aneprof VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/embedded_files.cmake)

add_subdirectory(schemas)
add_subdirectory(core)
add_subdirectory(server)
add_subdirectory(clients/cli)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(tests/unit EXCLUDE_FROM_ALL)
endif()
