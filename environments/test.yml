# What `./dev test` and `./dev lint` install on Linux, into build/env-test. The other Python packages are in
# tests/requirements.txt.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.12,<3.13
  - pip
  # PyPI's builds for Linux bring several gigabytes of CUDA.
  - pytorch-cpu =2.7.1
  - torchvision =0.22.0=cpu*
