name: Corral
description: Plants faults in a change, and says which ones its tests would miss.
branding: { icon: shield, color: green }

inputs:
  since:
    description: Audit what changed since the merge base with this ref. Empty audits everything.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  paths:
    description: Files or folders to audit, one on each line.
  test-command:
    description: A shell line that runs the tests, in place of the detected one.
  min-kill-rate:
    description: The bar, from 0 to 1.
  shard:
    description: Audit one part, such as 2/4.
  merge:
    description: A folder of shard records to merge, in place of an audit.
  flags:
    description: More flags for the command, split at spaces.
  signing-key:
    description: An Ed25519 key in PKCS#8 PEM. Shards and their merge must share one.
  token:
    description: For one comment on the pull request, which takes the permission `pull-requests` to write. Empty writes none.
    default: ${{ github.token }}
  working-directory:
    description: The project's folder.
    default: .

outputs:
  status:
    description: certified, needs-review or inconclusive. Empty if nothing auditable changed.
    value: ${{ steps.audit.outputs.status }}
  kill-rate:
    description: From 0 to 1.
    value: ${{ steps.audit.outputs.kill-rate }}
  record:
    description: The path of the signed record, if there is one.
    value: ${{ steps.audit.outputs.record }}
  sarif:
    description: The path of the SARIF report, if there is one.
    value: ${{ steps.audit.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Build Corral and prepare its jail
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/prepare.sh"'
    - name: Audit
      id: audit
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_TEST_COMMAND: ${{ inputs.test-command }}
        INPUT_MIN_KILL_RATE: ${{ inputs.min-kill-rate }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_FLAGS: ${{ inputs.flags }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_SIGNING_KEY: ${{ inputs.signing-key }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/audit.sh"'
