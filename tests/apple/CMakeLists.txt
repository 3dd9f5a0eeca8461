# The test double of Core ML and of AppleNeuralEngine. It is a project of its own, so it has its own compiler and is never installed.
#   OBJC_PREFIX  Debian's GNUstep packages, unpacked. Those that the system already had are under /usr.
cmake_minimum_required(VERSION 3.28)
project(coreml_double LANGUAGES OBJC)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(roots ${OBJC_PREFIX}/usr /usr)
set(triple ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
file(GLOB gcc_folders ${OBJC_PREFIX}/usr/lib/gcc/${triple}/* /usr/lib/gcc/${triple}/*)
find_path(RUNTIME_HEADERS objc/objc.h PATHS ${gcc_folders} PATH_SUFFIXES include NO_DEFAULT_PATH REQUIRED)
find_path(FOUNDATION_HEADERS Foundation/Foundation.h
  PATHS ${roots} PATH_SUFFIXES include/GNUstep include/${triple}/GNUstep NO_DEFAULT_PATH REQUIRED)
find_file(BLOCKS_HEADER Block.h PATHS ${roots} PATH_SUFFIXES include NO_DEFAULT_PATH REQUIRED)
# GNUstep looks for the blocks runtime under this name.
configure_file(${BLOCKS_HEADER} include/objc/blocks_runtime.h COPYONLY)

add_library(coreml_double MODULE
  analytics.m compute_plan.m configuration.m feature_values.m host.m kernel.m model.m multi_array.m
  neural_engine.m pixel_buffer.m prediction.m scenario.m surface.m)
target_include_directories(coreml_double SYSTEM PRIVATE ${FOUNDATION_HEADERS} ${PROJECT_BINARY_DIR}/include)
target_compile_definitions(coreml_double PRIVATE _GNU_SOURCE)
target_compile_options(coreml_double PRIVATE
  -fobjc-runtime=gcc -fblocks -fobjc-exceptions -fconstant-string-class=NSConstantString -idirafter${RUNTIME_HEADERS}
  -O1 -g1 -Wall -Wextra -Werror)
# It replaces methods of GNUstep on purpose.
set_source_files_properties(host.m PROPERTIES COMPILE_OPTIONS -Wno-objc-protocol-method-implementation)
# The blocks runtime comes first, because GNUstep has a _Block_copy of its own that leaves a block on the stack.
foreach(name BlocksRuntime gnustep-base libobjc.so.4)
  find_library(${name}_FILE ${name} PATHS ${roots} PATH_SUFFIXES lib lib/${triple} NO_DEFAULT_PATH REQUIRED)
  target_link_libraries(coreml_double PRIVATE ${${name}_FILE})
endforeach()
# Unlike a RUNPATH, an RPATH also finds the libraries that GNUstep itself needs.
target_link_options(coreml_double PRIVATE
  -fuse-ld=lld LINKER:--disable-new-dtags LINKER:-rpath,${OBJC_PREFIX}/usr/lib/${triple})
