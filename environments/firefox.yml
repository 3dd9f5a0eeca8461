# The second browser of `./dev test --full` on Linux, in build/env-firefox. Its package leaves out its libraries.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - firefox >=140
  - geckodriver
  - alsa-lib
  - gtk3
  - xorg-libxtst
