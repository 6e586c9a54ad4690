#!/usr/bin/env bash
# The Action's second step: audits or merges, writes the job summary, the marks, the comment and the outputs, and exits as Corral does.
set -uo pipefail
action=$(cd "$(dirname "$0")/../.." && pwd)
corral() { node "$action/dist/server/cli.cjs" "$@"; }
out=$(mktemp -d "$RUNNER_TEMP/corral.XXXXXX")
# Each shard's record has a name of its own, so that all can be downloaded into one folder.
record=$out/corral-record${INPUT_SHARD:+-${INPUT_SHARD%/*}}.json
[ -z "$INPUT_SIGNING_KEY" ] || export CORRAL_SIGNING_KEY=$INPUT_SIGNING_KEY
token=$INPUT_TOKEN
unset INPUT_SIGNING_KEY INPUT_TOKEN
read -rd '' -a flags <<<"$INPUT_FLAGS"

if [ -n "$INPUT_MERGE" ]; then
  args=(merge "$INPUT_MERGE"/*.json --record "$record" ${flags[@]+"${flags[@]}"})
else
  args=(audit --record "$record" ${flags[@]+"${flags[@]}"})
  while IFS= read -r path; do [ -z "$path" ] || args+=("$path"); done <<<"$INPUT_PATHS"
  [ -z "$INPUT_SHARD" ] || args+=(--shard "$INPUT_SHARD")
  [ -z "$INPUT_MIN_KILL_RATE" ] || args+=(--min-kill-rate "$INPUT_MIN_KILL_RATE")
  # The usual checkout has one commit, and so no merge base.
  if [ -n "$INPUT_SINCE" ] && [ "$(git rev-parse --is-shallow-repository)" = true ]; then
    git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)" '+refs/heads/*:refs/remotes/origin/*'
  fi
  # A pull request is checked out as GitHub's merge of it into main, which may have moved on since the event's base.
  if [ -n "$INPUT_SINCE" ] && [ -n "${GITHUB_EVENT_PATH:-}" ]; then
    read -r base head < <(node -p 'const { base, head } = JSON.parse(fs.readFileSync(process.argv[1])).pull_request ?? {}; `${base?.sha} ${head?.sha}`' "$GITHUB_EVENT_PATH")
    if [ "$INPUT_SINCE" = "$base" ] && [ "$(git rev-parse --quiet --verify HEAD^2)" = "$head" ]; then INPUT_SINCE=HEAD^1; fi
  fi
  [ -z "$INPUT_SINCE" ] || args+=(--since "$INPUT_SINCE")
  [ -z "$INPUT_TEST_COMMAND" ] || args+=(-- "$INPUT_TEST_COMMAND")
fi

# Test names and test output must not be taken for workflow commands.
pause=corral-$RANDOM$RANDOM$RANDOM
echo "::stop-commands::$pause"
corral "${args[@]}" 2>&1 | tee "$out/log"
code=${PIPESTATUS[0]}
echo "::$pause::"

if [ -f "$record" ]; then
  corral show "$record" --format markdown >"$out/report.md"
  corral show "$record" --format github
  corral show "$record" --format sarif >"$out/corral.sarif"
  corral show "$record" --json >"$out/verdict.json"
  {
    node -p 'const { status, killRate } = require(process.argv[1]); `status=${status}\nkill-rate=${killRate ?? ""}`' "$out/verdict.json"
    echo "record=$record"
    echo "sarif=$out/corral.sarif"
  } >>"$GITHUB_OUTPUT"
elif grep -q '^Partial, and not signed' "$out/log" && corral show --format markdown >"$out/report.md"; then
  corral show --format github
  echo status=inconclusive >>"$GITHUB_OUTPUT"
else
  # Indented, it is a code block whatever it holds.
  { printf '## Corral: nothing was graded\n\n' && tail -n 200 "$out/log" | tr -d '\r' | cut -c 1-300 | sed 's/^/    /'; } >"$out/report.md"
  if [ "$code" = 0 ]; then mode=update-only; else echo status=inconclusive >>"$GITHUB_OUTPUT"; fi
fi
cat "$out/report.md" >>"$GITHUB_STEP_SUMMARY"
if [ -n "$token" ] && [ -z "$INPUT_SHARD" ]; then
  INPUT_TOKEN=$token node "$action/scripts/action/comment.mjs" "$out/report.md" "${mode:-}"
fi
exit "$code"
