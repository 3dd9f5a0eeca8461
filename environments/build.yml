# What `./dev build` installs on Linux, into build/env. A Mac uses the Brewfile.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx >=15,<16
  # glibc 2.34 has posix_spawn's "close every other descriptor" action.
  - sysroot_linux-64 =2.34
  - cmake >=3.28,<5
  - ninja >=1.11,<2
  - ccache >=4,<5
  - libboost-devel >=1.88,<2
  - nlohmann_json >=3.12,<4
  - spdlog >=1.15,<2
  # 3.51.3 fixed a corruption race between connections in WAL mode.
  - libsqlite >=3.51.3,<4
  - doctest >=2.4,<3
  - cli11 >=2.5,<3
  - toml11 >=4.4,<5
  - libarchive >=3.8,<4
  - libcurl >=8,<9
  - libpq >=17,<19
  - openssl >=3,<5
  - libprotobuf >=6,<8
  - onnxruntime-cpp >=1.24,<2 *cpu*
