#!/bin/sh
# usage: build.sh OUT ROOT COMMAND [once] [TESTS]
# Runs a project's build, and packs all that it created or changed under ROOT into OUT/products.tar. What the build
# reached goes in OUT/reached-by-build. Where it also runs TESTS, what they reach by themselves goes in OUT/hits.
out=$1 root=$2

# The witness search must not mistake undefined behaviour for a result, so its compilers plant traps.
if [ -e "$root/corral-traps" ]; then
  mkdir -p "$out/bin"
  for name in cc gcc clang; do
    real=$(command -v $name) || continue
    printf '#!/bin/sh\nexec "%s" "$@" -O0 -DCORRAL_TRAPS -fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error -w\n' "$real" >"$out/bin/$name"
    chmod +x "$out/bin/$name"
  done
  PATH=$out/bin:$PATH
fi

if [ "${4:-}" = once ]; then
  rm -rf "$out/once" && mkdir "$out/once"
  for name in cc gcc clang; do
    ! command -v $name >/dev/null || install -m 755 "${0%/*}/compile-once.sh" "$out/once/$name"
  done
  PATH=$out/once:$PATH
fi

# A build that also runs the tests must not meet the mutant of an earlier run.
export CORRAL_EXCHANGE="$out"
echo "1 0" >"$out/state"
: >"$out/hits"
: >"$out/began"
# File times are coarser than a quick build.
sleep 0.02
sh -c "$3" >"$out/output" 2>&1 || exit 1
here=$PWD
cd "$root" && find . -mindepth 1 -name .git -prune -o -cnewer "$out/began" -print0 >"$out/products" &&
  tar --null --no-recursion -T "$out/products" -cf "$out/products.tar" || exit 1
mv "$out/hits" "$out/reached-by-build" && : >"$out/hits"
[ -n "${5:-}" ] || exit 0
# A source that was just saved is dated ahead of its products, which Make would then generate again.
xargs -0 touch -ch -t "$(($(date +%Y) + 2))01010000" <"$out/products"
cd "$here" && sh -c "$5" >/dev/null 2>&1
exit 0
