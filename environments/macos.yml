# The arm64 macOS libraries that `./dev cross` links with, installed into build/env-macos.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libcxx
  - libcxx-headers >=22,<23
  - libsqlite >=3.51.3,<4
  - spdlog >=1.15,<2
  - libarchive >=3.8,<4
  - libcurl >=8,<9
  - openssl >=3,<5
