name: pairsift
description: Comment on a new issue with the earlier issues that it may repeat.
inputs:
  token:
    description: A token that may read and write the repository's issues.
    default: ${{ github.token }}
  issue:
    description: The number of the issue to answer, in place of the one that started the workflow.
    default: ""
  top:
    description: List at most this many earlier issues.
    default: "3"
  related:
    description: With true, list related issues too, and not only likely duplicates.
    default: "false"
  dry-run:
    description: With true, print the comment in the log, and do not post it.
    default: "false"
  max-wait:
    description: Seconds that rate limits and retries may take.
    default: "900"

# No expression stands in a script, and no text of an issue in an expression: Python reads the event's file.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install pairsift
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        venv="$RUNNER_TEMP/pairsift/venv"
        "$PYTHON" -m venv "$venv"
        "$venv/bin/pip" install --quiet uv
        "$venv/bin/uv" pip install --quiet --python "$venv" --torch-backend cpu --constraint constraints.txt .
        version=$(cat pyproject.toml src/pairsift/encoders/*.py src/pairsift/bundled/duplicates/*.json | cksum)
        echo "models=${version%% *}" >> "$GITHUB_OUTPUT"

    - name: Restore the models, and save them afterwards
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/pairsift/models
        key: pairsift-models-${{ runner.os }}-${{ runner.arch }}-${{ steps.install.outputs.models }}

    # An entry of the cache cannot be changed, so each run has a key of its own and starts from the latest entry.
    - name: Restore the index
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/pairsift/index
        key: pairsift-index-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: pairsift-index-

    - name: Update the index and answer the issue
      id: answer
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        ISSUE: ${{ inputs.issue }}
        TOP: ${{ inputs.top }}
        RELATED: ${{ inputs.related }}
        DRY_RUN: ${{ inputs.dry-run }}
        MAX_WAIT: ${{ inputs.max-wait }}
        HF_HOME: ${{ runner.temp }}/pairsift/models/checkpoints
        PAIRSIFT_RESOURCES: ${{ runner.temp }}/pairsift/models/resources
        PAIRSIFT_CACHE: ${{ runner.temp }}/pairsift/index/cache
      run: |
        flags=(--out "$RUNNER_TEMP/pairsift/index/issues" --top "$TOP" --max-wait "$MAX_WAIT")
        if [ -n "$ISSUE" ]; then flags+=(--issue "$ISSUE"); fi
        if [ "$RELATED" = true ]; then flags+=(--related); fi
        if [ "$DRY_RUN" != false ]; then flags+=(--dry-run); fi
        "$RUNNER_TEMP/pairsift/venv/bin/pairsift" github "${flags[@]}"

    # After a failure too, so that the next run goes on from the last page that was fetched.
    - name: Save the index
      if: always() && steps.answer.outcome != 'skipped'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/pairsift/index
        key: pairsift-index-${{ github.run_id }}-${{ github.run_attempt }}
