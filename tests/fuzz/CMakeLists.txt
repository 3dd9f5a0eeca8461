# They link only where SANITIZE is fuzzer. Other builds list them for clang-tidy.
add_custom_target(fuzzers)
function(add_fuzzer name)
  add_program(fuzz-${name} SOURCES ${name}.cpp ${ARGN})
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz-${name})
endfunction()

add_fuzzer(compiled_header USES documents model)
add_fuzzer(mil_text USES documents model system)
add_fuzzer(mlir_outline USES documents iree_engine)
add_fuzzer(npy USES documents model)
add_fuzzer(weights USES documents model system)
add_fuzzer(request USES api documents import rules)
