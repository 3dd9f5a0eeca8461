cmake_minimum_required(VERSION 3.28)
project(aneprof VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

set(SANITIZE "" CACHE STRING "address, with undefined behaviour; thread; or fuzzer, which needs clang")
option(WARNINGS_ARE_ERRORS "For the tests and CI. A newer compiler has new warnings, which must not stop a user" OFF)

include(cmake/commit.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/embedded_files.cmake)

add_subdirectory(schemas)
add_subdirectory(core)
add_subdirectory(server)
add_subdirectory(clients/cli)
add_custom_target(layers ALL
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake
  COMMENT "Checking the direction of dependencies")
include(cmake/install.cmake)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(tests/unit EXCLUDE_FROM_ALL)
  add_subdirectory(tests/fuzz EXCLUDE_FROM_ALL)
  add_subdirectory(tools/bench EXCLUDE_FROM_ALL)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(tests/shims EXCLUDE_FROM_ALL)
endif()
