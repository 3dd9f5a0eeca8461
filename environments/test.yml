# What the end-to-end tests need, installed into build/env-test on every OS but macOS.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.12,<3.13
  - pip
