# The Python that build/venv is made from on Linux, in build/env-python. Its packages are listed in python/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.12,<3.13
  - pip
