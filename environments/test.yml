# What `./dev test` and `./dev lint` install on Linux, into build/env-test. The Python packages are in
# tests/requirements.txt.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.12,<3.13
  - pip
