# The servers that the tests, the benchmark and `./dev demo --fleet` start on Linux, in build/env-servers.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - postgresql >=18,<19
  - seaweedfs >=4,<5
