# What `./dev bench` installs on Linux for its row `get`, into build/env-bench-http.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nginx >=1.28,<2
  - wrk >=4.2,<5
