#!/bin/sh
# usage: enter.sh ROOT CWD shared|private UID GID [KIND SOURCE TARGET]... -- COMMAND...
# Builds the jail with util-linux alone, as the first process of fresh namespaces.
set -e
root=$1 cwd=$2 network=$3 uid=$4 gid=$5
shift 5

bind() {
  if [ -d "$2" ]; then
    mkdir -p "$root$3"
  elif [ ! -e "$root$3" ]; then
    mkdir -p "$root${3%/*}"
    : >"$root$3"
  fi
  mount --rbind "$2" "$root$3"
  [ "$1" != writable ] || return 0
  mount -o remount,bind,ro "$root$3"
  # A remount leaves the mounts below it as they were.
  [ ! -d "$2" ] || findmnt -nlo TARGET -R "$root$3" | tail -n +2 | while IFS= read -r below; do
    mount -o remount,bind,ro "$below"
  done
}

mount -t tmpfs tmpfs "$root"
mkdir -p "$root/proc" "$root/dev/shm" "$root/dev/pts" "$root/.host"
mount -t proc proc "$root/proc"
mount -t devpts -o newinstance,ptmxmode=0666 devpts "$root/dev/pts"
for device in null zero full random urandom tty; do bind writable "/dev/$device" "/dev/$device"; done
ln -s pts/ptmx "$root/dev/ptmx"
ln -s /proc/self/fd "$root/dev/fd"
ln -s fd/0 "$root/dev/stdin"
ln -s fd/1 "$root/dev/stdout"
ln -s fd/2 "$root/dev/stderr"
# Root keeps its ownership of these even without capabilities.
for setting in sys sysrq-trigger irq bus; do
  [ ! -e "$root/proc/$setting" ] || bind read-only "$root/proc/$setting" "/proc/$setting"
done

while [ "$1" != -- ]; do
  case $1 in
    link) mkdir -p "$root${3%/*}" && ln -s "$2" "$root$3" ;;
    empty) mkdir -p "$root$3" && mount -t tmpfs tmpfs "$root$3" ;;
    *) bind "$1" "$2" "$3" ;;
  esac
  shift 3
done
shift

if [ "$network" = private ] && command -v ip >/dev/null; then ip link set lo up; fi
cd "$root"
pivot_root . .host
umount -l /.host
cd "$cwd"
# The command is not the namespace's first process, which would ignore signals. The inner user
# namespace gives the user their own id back, and locks the mounts.
if [ "$uid" = 0 ]; then
  setpriv --no-new-privs --bounding-set=-all --inh-caps=-all "$@"
else
  unshare --map-user="$uid" --map-group="$gid" setpriv --no-new-privs "$@"
fi
exit $?
