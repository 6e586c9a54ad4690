#!/usr/bin/env bash
# The Action's second step: audits or merges, writes the job summary and the outputs, and exits as Corral does.
set -uo pipefail
cli=$(cd "$(dirname "$0")/../.." && pwd)/dist/server/cli.cjs
corral() { node "$cli" "$@"; }
out=$(mktemp -d "$RUNNER_TEMP/corral.XXXXXX")
# Each shard's record has a name of its own, so that all can be downloaded into one folder.
record=$out/corral-record${INPUT_SHARD:+-${INPUT_SHARD%/*}}.json
[ -z "$INPUT_SIGNING_KEY" ] || export CORRAL_SIGNING_KEY=$INPUT_SIGNING_KEY
unset INPUT_SIGNING_KEY
read -rd '' -a flags <<<"$INPUT_FLAGS"

if [ -n "$INPUT_MERGE" ]; then
  args=(merge "$INPUT_MERGE"/*.json --record "$record" ${flags[@]+"${flags[@]}"})
else
  args=(audit --record "$record" ${flags[@]+"${flags[@]}"})
  while IFS= read -r path; do [ -z "$path" ] || args+=("$path"); done <<<"$INPUT_PATHS"
  [ -z "$INPUT_SINCE" ] || args+=(--since "$INPUT_SINCE")
  [ -z "$INPUT_SHARD" ] || args+=(--shard "$INPUT_SHARD")
  [ -z "$INPUT_MIN_KILL_RATE" ] || args+=(--min-kill-rate "$INPUT_MIN_KILL_RATE")
  [ -z "$INPUT_TEST_COMMAND" ] || args+=(-- "$INPUT_TEST_COMMAND")
  # The usual checkout has one commit, and so no merge base.
  if [ -n "$INPUT_SINCE" ] && [ "$(git rev-parse --is-shallow-repository)" = true ]; then
    git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)" '+refs/heads/*:refs/remotes/origin/*'
  fi
fi

# Test names and test output must not be taken for workflow commands.
pause=corral-$RANDOM$RANDOM$RANDOM
echo "::stop-commands::$pause"
corral "${args[@]}" 2>&1 | tee "$out/log"
code=${PIPESTATUS[0]}
echo "::$pause::"

if [ -f "$record" ]; then
  corral show "$record" --format markdown >>"$GITHUB_STEP_SUMMARY"
  corral show "$record" --format sarif >"$out/corral.sarif"
  corral show "$record" --json >"$out/verdict.json"
  {
    node -p 'const { status, killRate } = require(process.argv[1]); `status=${status}\nkill-rate=${killRate ?? ""}`' "$out/verdict.json"
    echo "record=$record"
    echo "sarif=$out/corral.sarif"
  } >>"$GITHUB_OUTPUT"
else
  # Indented, it is a code block whatever it holds.
  { printf '## Corral: nothing was graded\n\n' && tail -n 200 "$out/log" | tr -d '\r' | sed 's/^/    /'; } >>"$GITHUB_STEP_SUMMARY"
  [ "$code" = 0 ] || echo status=inconclusive >>"$GITHUB_OUTPUT"
fi
exit "$code"
