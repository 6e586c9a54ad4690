expect() {
  actual=$(sh gate.sh "$2" 2>&1; echo "exit $?")
  if [ "$actual" = "$(printf '%s\nexit %s' "$3" "$4")" ]; then echo "ok - $1"; else echo "not ok - $1"; failed=1; fi
}
echo 1..3
expect greets ada 'welcome, ada' 0
expect 'refuses root' root 'refused: E_RESERVED' 2
expect 'shows its usage' '' 'usage: gate.sh NAME (E_USAGE)' 2
exit "${failed:-0}"
