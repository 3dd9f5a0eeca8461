# What `./dev bench` installs on Linux, into build/env-bench. The Python peers are in tools/bench/peers.py.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - time >=1.8,<2
