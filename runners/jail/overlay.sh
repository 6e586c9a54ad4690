#!/bin/sh
# usage: overlay.sh [LAYER]... -- COMMAND...
# Inside a user and mount namespace, mounts each layer's `merged` folder, then runs the command.
set -e
while [ "$1" != -- ]; do
  cd "$1"
  lower=lower
  [ ! -e snapshot ] || lower=snapshot:lower
  mount -t overlay overlay -o "userxattr,lowerdir=$lower,upperdir=upper,workdir=work" merged
  shift
done
shift
cd /
exec "$@"
