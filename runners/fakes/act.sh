#!/bin/sh
# usage: act.sh INTERPRETER [ARGUMENT]...
# Plays the role that `corral fakes` has chosen for the subject. Its files are in this script's own folder.
here=${0%/*}
interpreter=$1
shift
read -r role <"$here/role"
IFS= read -r real <"$here/real"
echo >>"$here/calls"

case $role in
  always-succeeds) exit 0 ;;
  always-fails) exit 1 ;;
  says-everything)
    cat "$here/everything"
    cat "$here/everything" >&2
    read -r code <"$here/code"
    exit "$code"
    ;;
esac

if [ -z "$interpreter" ]; then set -- "$real" "$@"; else set -- "$interpreter" "$real" "$@"; fi
[ "$role" = records ] || exec "$@"
"$@" >"$here/out.$$" 2>"$here/err.$$"
code=$?
echo "$code" >>"$here/codes"
# The real subject has been renamed, and may print its own name.
LC_ALL=C sed 's/corral_real_//g' "$here/out.$$" | tee -a "$here/said"
LC_ALL=C sed 's/corral_real_//g' "$here/err.$$" | tee -a "$here/said" >&2
echo >>"$here/said"
rm -f "$here/out.$$" "$here/err.$$"
exit "$code"
