name: aneprof
description: Records a suite's benchmarks on main, and compares them on a pull request.

inputs:
  url:
    description: The daemon. By default ANEPROF_URL, or else the runner's own.
    default: ""
  token:
    description: A token of the daemon with the scope submit, from a secret. By default ANEPROF_TOKEN.
    default: ""
  suite:
    description: The suite file.
    default: aneprof.toml
  arguments:
    description: More for `aneprof suite`, quoted as in a shell, such as `--tag nightly`.
    default: ""
  program:
    description: The aneprof program, if it is not on the PATH.
    default: aneprof
  comment-key:
    description: Runs with one key share a comment. Give each job of a matrix its own. By default the suite file.
    default: ""
  github-token:
    description: Needs `pull-requests` write permission to comment. Without that, the report is only in the summary.
    default: ${{ github.token }}

outputs:
  status:
    description: The exit status of `aneprof suite`. 3 is a failed gate, and 5 one that could not be checked.
    value: ${{ steps.suite.outputs.status }}

runs:
  using: composite
  steps:
    - id: suite
      shell: bash
      # A canceled workflow signals only the step's own process, so the script must take the place of bash.
      run: exec python3 "$GITHUB_ACTION_PATH/run_suite.py"
      env:
        INPUT_URL: ${{ inputs.url }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_PROGRAM: ${{ inputs.program }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
