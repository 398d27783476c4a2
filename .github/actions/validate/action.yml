name: Assay
description: Validate scale-to-zero LLM serving on an accelerator, and write a signed report
inputs:
  version:
    description: The version of Assay, such as v1.2.3
    required: true
  device:
    description: A vendor, a profile's name or a profile's folder
    required: true
  level:
    description: rendering, runtime, integrated or scale-to-zero
    default: scale-to-zero
  kubeconfig:
    description: The path of the cluster's kubeconfig. With neither this nor context, the run is simulated in the lab.
    default: none
  context:
    description: The cluster's kube-context
    default: none
  key:
    description: The signing key as PEM text, from a secret. The default is the runner's own key, made once.
  config:
    description: The path of a YAML file of further options
    default: none
  out:
    description: A new or empty folder for the report
    default: assay-report
outputs:
  report:
    description: The report's folder. A run that fails its checks has one too.
    value: ${{ inputs.out }}
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false
    - name: Install Assay
      shell: bash
      env:
        VERSION: ${{ inputs.version }}
        GOBIN: ${{ runner.temp }}/assay-bin
      run: |
        go install "github.com/assay-project/assay/conformance/cmd/assay@$VERSION"
        echo "$GOBIN" >> "$GITHUB_PATH"
    # A self-hosted runner's settings are its owner's. There the run says what is missing.
    - name: Prepare a GitHub-hosted runner for the lab
      if: >-
        runner.environment == 'github-hosted' && runner.os == 'Linux' &&
        inputs.kubeconfig == 'none' && inputs.context == 'none'
      shell: bash
      run: |
        sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
        sudo modprobe br_netfilter
        sudo apt-get update -qq
        sudo apt-get install -y -qq --no-install-recommends nftables iproute2 uidmap
    - name: Run Assay
      shell: bash
      env:
        DEVICE: ${{ inputs.device }}
        LEVEL: ${{ inputs.level }}
        CLUSTER_CONFIG: ${{ inputs.kubeconfig }}
        CLUSTER_CONTEXT: ${{ inputs.context }}
        SIGNING_KEY: ${{ inputs.key }}
        CONFIG: ${{ inputs.config }}
        OUT: ${{ inputs.out }}
      # An input that a workflow left empty is passed on, so that Assay refuses it and does not run in the lab instead.
      # A cancelled step is killed within 10 s, which is too short for a clean-up, so Assay runs beside this shell and
      # outlives it. The second cat takes its output once the runner has stopped reading.
      run: |
        options=("--device=$DEVICE" "--level=$LEVEL" "--out=$OUT")
        [ "$CLUSTER_CONFIG" = none ] || options+=("--kubeconfig=$CLUSTER_CONFIG")
        [ "$CLUSTER_CONTEXT" = none ] || options+=("--context=$CLUSTER_CONTEXT")
        [ "$CONFIG" = none ] || options+=("--config=$CONFIG")
        assay run "${options[@]}" ${SIGNING_KEY:+--key=env://SIGNING_KEY} > >(cat || cat >/dev/null) 2>&1 &
        echo $! > "$RUNNER_TEMP/assay.pid"
        status=0
        wait $! || status=$?
        rm "$RUNNER_TEMP/assay.pid"
        exit $status
    # GitHub gives a cancelled job five minutes. `assay clean` would also remove what other runs kept on the cluster.
    - name: Let a cancelled run clean up
      if: always()
      shell: bash
      run: |
        [ -f "$RUNNER_TEMP/assay.pid" ] || exit 0
        pid=$(cat "$RUNNER_TEMP/assay.pid")
        rm "$RUNNER_TEMP/assay.pid"
        kill -TERM "$pid" || exit 0
        for _ in $(seq 240); do
          kill -0 "$pid" 2>/dev/null || exit 0
          sleep 1
        done
        echo "::error::Assay has not finished its clean-up. Run assay clean on the cluster."
        exit 1
    - name: Add the report to the job's summary
      if: always()
      shell: bash
      env:
        OUT: ${{ inputs.out }}
      run: if [ -f "$OUT/report.md" ]; then cat -- "$OUT/report.md" >> "$GITHUB_STEP_SUMMARY"; fi
