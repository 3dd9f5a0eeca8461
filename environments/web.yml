# What builds and checks the dashboard on Linux, installed into build/env-web. Its packages are in
# clients/web/package.json.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs >=24,<25
