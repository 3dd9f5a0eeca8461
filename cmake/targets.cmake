# How every folder of the project becomes a target.

if(APPLE)
  set(PLATFORM macos)
else()
  set(PLATFORM linux)
  # Each shared library costs start-up time in every launch, and memory in the idle daemon.
  add_link_options(LINKER:--as-needed)
endif()

include_directories(${PROJECT_SOURCE_DIR})

if(SANITIZE STREQUAL thread)
  add_compile_options(-fsanitize=thread -O1 -g1)
  # Asio has a fence, of which GCC warns that the sanitizer cannot follow it.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  add_link_options(-fsanitize=thread)
elseif(SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
  if(SANITIZE STREQUAL fuzzer)
    add_compile_options(-fsanitize=fuzzer-no-link -O1)
  endif()
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CROSSCOMPILING)
  # The engines do the heavy work, and come optimised. -O2 would only lengthen the first build.
  add_compile_options(-O1)
endif()

set(PROJECT_WARNINGS -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(WARNINGS_ARE_ERRORS)
  list(APPEND PROJECT_WARNINGS -Werror)
endif()

# Parsing the standard library is most of the time that a small file takes to compile.
add_library(precompiled OBJECT ${PROJECT_SOURCE_DIR}/cmake/precompiled.cpp)
target_link_libraries(precompiled PRIVATE fmt::fmt Threads::Threads)
target_compile_options(precompiled PRIVATE ${PROJECT_WARNINGS})
target_precompile_headers(precompiled PRIVATE
  <algorithm> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <ranges> <set> <span>
  <string> <thread> <variant> <vector> <boost/describe/enum.hpp> <boost/describe/enum_to_string.hpp>
  <fmt/format.h> <fmt/ranges.h>)

function(configure_target name)
  target_compile_options(${name} PRIVATE ${PROJECT_WARNINGS})
  target_link_libraries(${name} PRIVATE fmt::fmt Threads::Threads)
  target_precompile_headers(${name} REUSE_FROM precompiled)
  # Files of one folder instantiate the same templates, so compiling them together halves a build.
  # Their private names must therefore differ.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 18)
endfunction()

# Sets `result` to the files that follow it. With none, to those of this folder and the folders in it, but for
# another platform's.
function(find_sources result)
  set(files ${ARGN})
  if(NOT files)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp)
    set(own_platform ${files})
    list(FILTER own_platform INCLUDE REGEX "_${PLATFORM}[.]cpp$")
    list(FILTER files EXCLUDE REGEX "_(linux|macos)[.]cpp$")
    list(APPEND files ${own_platform})
  endif()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# add_part(name [SOURCES file...] USES target...)
function(add_part name)
  cmake_parse_arguments(PART "" "" "SOURCES;USES" ${ARGN})
  find_sources(sources ${PART_SOURCES})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PRIVATE ${PART_USES})
  configure_target(${name})
endfunction()

# add_program(name [SOURCES file...] USES target...)
function(add_program name)
  cmake_parse_arguments(PROGRAM "" "" "SOURCES;USES" ${ARGN})
  find_sources(sources ${PROGRAM_SOURCES})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${PROGRAM_USES})
  configure_target(${name})
endfunction()
