# What `./dev package` installs on Linux, into build/env-package.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - patchelf >=0.17,<1
  - python >=3.12,<3.13
