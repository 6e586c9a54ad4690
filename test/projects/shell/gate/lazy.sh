pass=0 fail=0
check() {
  if eval "$2" >/dev/null 2>&1; then pass=$((pass + 1)); echo "PASS: $1"; else fail=$((fail + 1)); echo "FAIL: $1"; fi
}
check greets 'sh gate.sh ada'
check 'refuses root' '! sh gate.sh root'
check 'says why' 'sh gate.sh root 2>&1 | grep E_RESERVED'
echo "PASS=$pass FAIL=$fail"
[ "$fail" = 0 ]
