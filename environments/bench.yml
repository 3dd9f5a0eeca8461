# What `./dev bench` installs on Linux, into build/env-bench. The Python peers are in tools/bench/peers.py.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nginx >=1.28,<2
  - time >=1.8,<2
  - wrk >=4.2,<5
