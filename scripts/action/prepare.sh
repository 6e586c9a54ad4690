#!/usr/bin/env bash
# The Action's first step: builds Corral, and lets it make a jail where AppArmor would refuse, as on Ubuntu 24.04.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [ ! -f dist/server/cli.cjs ]; then
  node scripts/setup.mjs
  node scripts/build.mjs
fi

if [ "$(uname)" = Linux ] && ! unshare --user --map-root-user --mount true 2>/dev/null; then
  sudo sh runners/jail/allow-apparmor.sh ||
    echo '::warning::This runner allows no user namespaces. If it is a container, give Corral the flags: --jail none'
fi
