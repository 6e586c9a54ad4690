#!/bin/sh
# Stands in for a compiler, under its name, where the test command compiles on every run. The switched code is the
# same for all mutants, so what the build made from the same arguments and files is handed back.
here=${0%/*}
PATH=${PATH#"$here":}
compiler=${0##*/}

output='' previous=''
for word; do
  [ "$previous" != -o ] || output=$word
  previous=$word
done
# Text from standard input is in no key.
case "$output| $* " in '|'* | -'|'* | /dev/* | *' - '*) exec "$compiler" "$@" ;; esac

key=$({
  printf '%s\n' "$PWD" "$compiler" "$@"
  for word; do [ "$word" = "$output" ] || [ ! -f "$word" ] || cat <"$word"; done
} | cksum)
kept="$here/made $key"
if [ -n "${CORRAL_BUILD:-}" ] && [ -f "$kept" ]; then
  cmp -s "$kept" "$output" || cp "$kept" "$output"
  exit
fi
"$compiler" "$@" || exit
[ -n "${CORRAL_BUILD:-}" ] || cp "$output" "$kept"
