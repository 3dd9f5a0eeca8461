# What `./dev lint` and `./dev cross` install on Linux, into build/env-llvm.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - actionlint >=1.7,<2
  - clang-tools >=22,<23
  - clangxx >=22,<23
  - lld >=22,<23
  - llvm-tools >=22,<23
  - shellcheck >=0.10,<1
  # Only for its copy of the macOS C headers and the libSystem link stub.
  - zig >=0.15,<0.16
