# It is also preloaded into programs that have no sanitizer.
add_library(full-disk MODULE full_disk.cpp)
target_compile_options(full-disk PRIVATE ${PROJECT_WARNINGS} -fno-sanitize=all)
target_link_options(full-disk PRIVATE -fno-sanitize=all)
target_link_libraries(full-disk PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(full-disk PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(test-programs full-disk)
