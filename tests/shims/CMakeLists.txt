# It is also preloaded into programs that have no sanitizer.
add_library(full-disk MODULE full_disk.cpp)
target_compile_options(full-disk PRIVATE ${PROJECT_WARNINGS} -fno-sanitize=all)
target_link_options(full-disk PRIVATE -fno-sanitize=all)
target_link_libraries(full-disk PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(full-disk PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(test-programs full-disk)

add_library(core-ml-provider MODULE core_ml_provider.cpp)
target_include_directories(core-ml-provider SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS} ${JSON_HEADERS})
target_compile_definitions(core-ml-provider PRIVATE ONNXRUNTIME_LIBRARY="${ONNXRUNTIME_LIBRARY}")
target_link_libraries(core-ml-provider PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(core-ml-provider PROPERTIES
  CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(test-programs core-ml-provider)
