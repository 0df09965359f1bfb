name: kubeheft
description: Find Kubernetes client calls that can run kube-apiserver or etcd out of memory, and price them.
branding:
  icon: bar-chart-2
  color: blue

inputs:
  paths:
    description: Files and folders to check, one a line.
    default: .
  kube-version:
    description: A Kubernetes version or range, such as "1.34" or ">=1.29,<1.33". Empty leaves it to the settings.
    default: ""
  cluster:
    description: small, medium, large, or the path of a cluster profile. Empty leaves it to the settings.
    default: ""
  fail-on:
    description: note, warning or error. Empty leaves it to the settings.
    default: ""
  sarif-file:
    description: Where to also write a SARIF report.
    default: ""
  summary:
    description: Whether to add the table of request costs to the job summary.
    default: "true"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install kubeheft
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/kubeheft"
        "$RUNNER_TEMP/kubeheft/bin/pip" install --quiet --constraint "$GITHUB_ACTION_PATH/requirements.txt" "$GITHUB_ACTION_PATH"

    - name: Run kubeheft
      shell: bash
      # Inputs pass through the environment, so that none of them is read as shell code.
      env:
        PATHS: ${{ inputs.paths }}
        KUBE_VERSION: ${{ inputs.kube-version }}
        CLUSTER: ${{ inputs.cluster }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        SUMMARY: ${{ inputs.summary }}
      run: |
        kubeheft="$RUNNER_TEMP/kubeheft/bin/kubeheft"
        arguments=(${KUBE_VERSION:+"--kube-version=$KUBE_VERSION"} ${CLUSTER:+"--cluster=$CLUSTER"} --)
        while IFS= read -r path; do
          if [[ -n $path ]]; then arguments+=("$path"); fi
        done <<<"$PATHS"

        status=0
        "$kubeheft" check --format github ${FAIL_ON:+"--fail-on=$FAIL_ON"} "${arguments[@]}" || status=$?
        if [[ -n $SARIF_FILE ]]; then
          "$kubeheft" check --format sarif --exit-zero "${arguments[@]}" >"$SARIF_FILE" || status=$?
        fi
        if [[ $SUMMARY == true ]]; then
          "$kubeheft" cost --format markdown "${arguments[@]}" >>"$GITHUB_STEP_SUMMARY" || status=$?
        fi
        exit "$status"
