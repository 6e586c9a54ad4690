#!/usr/bin/env bash
# The Action's first step: builds Corral, installs bubblewrap, and lets it make a jail where AppArmor would refuse, as on Ubuntu 24.04.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [ ! -f dist/server/cli.cjs ]; then
  node scripts/setup.mjs
  node scripts/build.mjs
fi

[ "$(uname)" = Linux ] || exit 0

# Asks Corral itself, in an empty folder, since only it knows all that its jail needs.
has_jail() {
  local cli=$PWD/dist/server/cli.cjs empty
  empty=$(mktemp -d "$RUNNER_TEMP/corral-probe.XXXXXX")
  (cd "$empty" && CORRAL_HOME=$empty/home node "$cli" doctor --json || true) |
    node -e 'process.exit(JSON.parse(fs.readFileSync(0)).checks.some(({ name, state }) => /jail/i.test(name) && state === "ok") ? 0 : 1)'
}

if ! command -v bwrap >/dev/null && command -v apt-get >/dev/null; then
  { sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap; } >/dev/null || true
fi
has_jail || { sudo sh runners/jail/allow-apparmor.sh && has_jail; } ||
  echo '::warning::This runner cannot build the jail. If it is a container, give Corral the flags: --jail none'
