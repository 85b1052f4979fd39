name: repdiff
description: Compare result files or directories within a tolerance

inputs:
  a:
    description: The reference, a file or directory
    required: true
  b:
    description: The result to check
    required: true
  options:
    description: Options for repdiff, one to a line, as in --policy=tolerances.toml
    default: ""
  wheel:
    description: A wheel from `./dev wheel`. Without it, one is built and kept in the cache.
    default: ""

runs:
  using: composite
  steps:
    - id: source
      if: inputs.wheel == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find CMakeLists.txt pyproject.toml cmake include python src wheel -type f -print0 |
          LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
        echo "key=repdiff-wheel-$RUNNER_ARCH-${hash%% *}" >> "$GITHUB_OUTPUT"

    - id: cache
      if: inputs.wheel == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/repdiff-wheel
        key: ${{ steps.source.outputs.key }}

    - if: inputs.wheel == '' && steps.cache.outputs.cache-hit != 'true'
      uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none

    - if: inputs.wheel == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/dev" wheel
        mkdir -p "$RUNNER_TEMP/repdiff-wheel"
        cp "$GITHUB_ACTION_PATH"/dist/*.whl "$RUNNER_TEMP/repdiff-wheel"

    # Saved now, since actions/cache would save nothing after a comparison that fails.
    - if: inputs.wheel == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/repdiff-wheel
        key: ${{ steps.source.outputs.key }}

    - id: install
      shell: bash
      env:
        WHEEL: ${{ inputs.wheel }}
      run: |
        wheels=("$RUNNER_TEMP"/repdiff-wheel/*.whl)
        python3 -m venv "$RUNNER_TEMP/repdiff"
        "$RUNNER_TEMP/repdiff/bin/pip" install --quiet --no-index -- "${WHEEL:-${wheels[0]}}"

    - id: compare
      shell: bash
      env:
        A: ${{ inputs.a }}
        B: ${{ inputs.b }}
        OPTIONS: ${{ inputs.options }}
      run: |
        mapfile -t options < <(grep . <<< "$OPTIONS")
        summary=$(mktemp -d "$RUNNER_TEMP/repdiff-XXXXXX")/summary.md
        status=0
        "$RUNNER_TEMP/repdiff/bin/repdiff" --report="$summary" "${options[@]}" -- "$A" "$B" || status=$?
        # Without a report nothing was compared, as after --help.
        [[ -f $summary ]] || exit 2
        cat "$summary" >> "$GITHUB_STEP_SUMMARY"
        exit "$status"
