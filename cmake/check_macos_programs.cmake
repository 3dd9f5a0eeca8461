# cmake -DLLVM_PREFIX=... -DPROGRAMS=FOLDER -P check_macos_programs.cmake
# Fails unless each program is an arm64 Mach-O executable whose every symbol the linker found. The exception
# is protobuf's and Abseil's in the worker, which have no macOS library here.
foreach(program aneprofd aneprof aneprof-worker)
  execute_process(COMMAND ${LLVM_PREFIX}/bin/llvm-objdump --macho --private-header ${PROGRAMS}/${program}
    OUTPUT_VARIABLE header COMMAND_ERROR_IS_FATAL ANY)
  if(NOT header MATCHES "MH_MAGIC_64 +ARM64 .* EXECUTE ")
    message(FATAL_ERROR "${program} is not an arm64 Mach-O executable:\n${header}")
  endif()

  execute_process(COMMAND ${LLVM_PREFIX}/bin/llvm-nm -m --undefined-only ${PROGRAMS}/${program}
    OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^ \n]+ \\(dynamically looked up\\)" unresolved "${symbols}")
  list(FILTER unresolved EXCLUDE REGEX "^__Z[A-Z]*(6google8protobuf|4absl)")
  if(unresolved)
    list(JOIN unresolved "\n" unresolved)
    message(FATAL_ERROR "${program} uses symbols that macOS does not have:\n${unresolved}")
  endif()
  message(STATUS "${program}: arm64 Mach-O, linked")
endforeach()
