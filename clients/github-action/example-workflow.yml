# Copy to .github/workflows/benchmarks.yml.
name: Benchmarks

on:
  push:
    branches: [main]
  pull_request:
    types: [opened, reopened, synchronize, labeled]

permissions:
  contents: read
  pull-requests: write

jobs:
  benchmarks:
    if: github.event_name == 'push' || contains(github.event.pull_request.labels.*.name, 'benchmark')
    runs-on: [self-hosted, macOS]
    # A new push replaces a pull request's run. Every commit of main gets its own.
    concurrency:
      group: benchmarks-${{ github.event.pull_request.number || github.sha }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@v4
        with:
          # The merge base is found in the history.
          fetch-depth: 0
          lfs: true
      # Convert the models here, if the repository does not hold them.
      # OWNER is whoever hosts your copy of aneprof.
      - uses: OWNER/aneprof/clients/github-action@main
        # For a shared daemon:
        # with: {url: "https://bench.example.com:7468", token: "${{ secrets.ANEPROF_TOKEN }}"}
        # env: {ANEPROF_CA_FILE: certificate.pem}
