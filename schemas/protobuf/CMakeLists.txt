set(formats coreml mil onnx)
list(TRANSFORM formats APPEND .proto OUTPUT_VARIABLE definitions)
list(TRANSFORM formats APPEND .pb.cc OUTPUT_VARIABLE sources)
list(TRANSFORM formats APPEND .pb.h OUTPUT_VARIABLE headers)

# Generated code compiles only with the headers of its own protoc. The date of that program would not tell of an
# upgrade, since a package keeps its release's dates, so every build asks for the version.
set(version_file ${CMAKE_CURRENT_BINARY_DIR}/protoc-version.txt)
add_custom_target(protoc-version BYPRODUCTS ${version_file} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=${PROTOC} -DFILE=${version_file}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/../../cmake/record_version.cmake
  COMMENT "Checking the version of protoc")

add_custom_command(OUTPUT ${sources} ${headers} DEPENDS ${definitions} ${version_file}
  COMMAND ${PROTOC} --cpp_out=${CMAKE_CURRENT_BINARY_DIR} ${definitions}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(generated-sources DEPENDS ${headers})

add_library(model_formats STATIC ${sources})
add_dependencies(model_formats generated-sources)
# One translation unit, since protobuf's headers take longer to parse than the generated code.
set_target_properties(model_formats PROPERTIES UNITY_BUILD ON)
target_include_directories(model_formats SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(model_formats PUBLIC protobuf_runtime)
