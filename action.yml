name: redhanded
description: Audit a pull request for bugs, prove them with tests, and fail only on the ones that it brings in.
branding:
  icon: search
  color: red

inputs:
  agent:
    description: Who reads the code (api, claude, codex, opencode, gemini), or none for static checks only.
    required: true
  model:
    description: The model to ask. Empty leaves the agent's default.
    default: ""
  max-cost:
    description: Stop issuing jobs after this many US dollars. Empty is no limit.
    default: ""
  fail-on:
    description: Fail on a new bug of this severity or worse (critical, high, medium, low), or never.
    default: high
  fail-on-partial:
    description: Fail when a limit or an error left part of the audit undone.
    default: "false"
  upload-sarif:
    description: Upload the findings to code scanning, which needs the security-events write permission.
    default: "true"
  upload-security:
    description: Include security findings in the SARIF (true, false), or auto to do so only in a private repository.
    default: auto

outputs:
  status:
    description: complete or partial.
    value: ${{ steps.audit.outputs.status }}
  blocking:
    description: How many new bugs are at or above fail-on.
    value: ${{ steps.audit.outputs.blocking }}
  sarif:
    description: The path of the SARIF file.
    value: ${{ steps.audit.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Build redhanded
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run build

    - name: Set up the sandbox
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/sandbox.sh"

    - name: Check the checkout
      id: prepare
      shell: bash
      run: node "$GITHUB_ACTION_PATH/action/prepare.mjs"

    - name: Restore the answers already paid for
      if: steps.prepare.outputs.cache-state == 'true'
      uses: actions/cache/restore@v4
      with:
        path: .bugaudit
        key: redhanded-state-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: redhanded-state-${{ github.job }}-

    # Apart from .bugaudit/, so that committing that folder cannot wipe it.
    - name: Restore what failed the check before
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/redhanded-blockers.json
        key: redhanded-blockers-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: redhanded-blockers-${{ github.job }}-

    - name: Audit
      id: audit
      shell: bash
      env:
        INPUT_AGENT: ${{ inputs.agent }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_ON_PARTIAL: ${{ inputs.fail-on-partial }}
        INPUT_UPLOAD_SECURITY: ${{ inputs.upload-security }}
      run: node "$GITHUB_ACTION_PATH/action/audit.mjs" "$GITHUB_ACTION_PATH/dist/cli/main.js"

    - name: Save the answers
      if: always() && steps.prepare.outputs.cache-state == 'true'
      uses: actions/cache/save@v4
      with:
        path: .bugaudit
        key: redhanded-state-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Save what failed the check
      if: always() && steps.audit.outputs.status != ''
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/redhanded-blockers.json
        key: redhanded-blockers-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Upload to code scanning
      if: always() && inputs.upload-sarif == 'true' && steps.audit.outputs.sarif != ''
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.audit.outputs.sarif }}
        category: redhanded
        # The branch was audited, not GitHub's trial merge, whose lines may differ.
        ref: refs/pull/${{ github.event.pull_request.number }}/head
        sha: ${{ github.event.pull_request.head.sha }}
